//! A choice of base measure: τ, as in the paper, or a kernel estimate that the network then tilts.

use super::blur::Blurred;
use super::caps::network_of;
use super::fit::{Fitted, require_fittable, warnings};
use super::kernels::{Stack, most_points};
use super::training::shuffled;
use super::validation::Judged;
use super::{Fit, FitProgress, FitSettings, FitWarning, growth};
use crate::compute::Stream;
use crate::model::{KernelEstimate, Model, TiltedKernels};
use crate::own_data::{Density, LogPartition, OwnDataError};
use crate::sec3_setting::{Network, Points};

/// The result of [`fit_with_auto_base`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AutoFit {
    /// The model that validation chose. Unless it is a plain network, it holds the points.
    pub model: Model,
    /// The negative log-likelihood of the validation points, before any of them joined the base.
    pub validation_nll: f64,
    /// log Z, as [`Density::of`] finds it under the same seed.
    pub log_partition: LogPartition,
    /// What the user should be told of this model.
    pub warnings: Vec<FitWarning>,
    /// The fit on the uniform base: what [`fit`](super::fit()) gives.
    pub plain: Fit,
}

impl AutoFit {
    /// The choice of the uniform base.
    pub(crate) fn plain(plain: Fit) -> Self {
        Self {
            model: plain.network.clone().into(),
            validation_nll: plain.validation_nll,
            log_partition: plain.log_partition,
            warnings: plain.warnings.clone(),
            plain,
        }
    }
}

/// Fits a plain network, and a kernel estimate with a network that tilts it. Keeps the second if the
/// validation points clearly prefer it.
///
/// ```
/// use shallow_ebm::own_data::{self, Density, FitSettings};
/// use shallow_ebm::{Points, Stream};
///
/// let mut stream = Stream::new(1);
/// let angles = Points::on_circle((0..100).map(|_| 0.3 * stream.normal()));
/// let fit = own_data::fit_with_auto_base(&angles, &FitSettings::default(), |_| ())?;
/// // One smooth cluster needs no kernels.
/// assert!(fit.model.as_network().is_some());
/// assert!(Density::of(fit.model, 0)?.log_partition().trusted);
/// # Ok::<(), shallow_ebm::own_data::OwnDataError>(())
/// ```
pub fn fit_with_auto_base(
    points: &Points,
    settings: &FitSettings,
    mut progress: impl FnMut(FitProgress),
) -> Result<AutoFit, OwnDataError> {
    let fitted = Fitted::new(points, settings, &mut progress)?;
    let (tilt, judged) = match tilted(&fitted, settings)? {
        Some((tilt, judged)) if judged.beats(&fitted.kernels_judged) => (Some(tilt), judged),
        _ => (None, fitted.kernels_judged),
    };
    let plain = fitted.fit;
    if !judged.beats(&fitted.network_judged) {
        return Ok(AutoFit::plain(plain));
    }
    // Where kernels win, detail is what counts, and each further point adds some.
    let base = if points.len() <= most_points(points.dimension()) {
        fitted
            .stack
            .on(fitted.training.all.centres(0..points.len()))
    } else {
        fitted.kernels
    };
    let model = Model::Tilted(TiltedKernels::new(base, tilt));
    let log_partition = Density::of(model.clone(), settings.seed)?
        .drawable()?
        .log_partition();
    Ok(AutoFit {
        model,
        validation_nll: judged.nll,
        log_partition,
        warnings: warnings(&fitted.training, judged.nll, log_partition),
        plain,
    })
}

/// The network that grows on the kernel estimate, if any does and its log Z can be trusted.
fn tilted(
    fitted: &Fitted,
    settings: &FitSettings,
) -> Result<Option<(Network, Judged)>, OwnDataError> {
    let (training, base) = (&fitted.training, &fitted.kernels);
    let most = settings.neurons.unwrap_or(usize::MAX);
    // The base is its own noise, so against it that has density 1.
    let contrast = training.against(
        |count, stream| base.draws(count, stream),
        |rows| vec![0.0; rows.len()],
    );
    let (mut caps, stream) = (Vec::new(), training.stream.child("tilt"));
    growth::grow(&contrast, &[], most, &stream, |found| {
        caps = found.to_vec();
    });
    if caps.is_empty() {
        return Ok(None);
    }
    let tilt = network_of(&caps);
    let model = Model::Tilted(TiltedKernels::new(base.clone(), Some(tilt.clone())));
    let density = Density::of(model, settings.seed)?;
    let log_z = density.log_partition();
    let judged = Judged::new(&density.log_densities(&training.validation)?, log_z.error);
    Ok(log_z.trusted.then_some((tilt, judged)))
}

/// The classical estimate alone: von Mises–Fisher kernels of fifteen widths, adaptive and fixed, stacked.
///
/// It takes at most 131,072 of the points on the circle and on 𝕊², 8192 up to dimension 64, and
/// fewer above. The seed chooses them, and the folds that weigh the widths.
pub fn kernel_estimate(points: &Points, seed: u64) -> Result<KernelEstimate, OwnDataError> {
    require_fittable(points)?;
    let mut stream = Stream::new(seed).child("kernels");
    let order = shuffled(points.len(), stream.child("subsample")).into_iter();
    let all = Blurred::of(points, stream.child("blur"));
    let some = all.centres(order.take(most_points(points.dimension())));
    Ok(Stack::fitted(&some, &mut stream).on(some))
}
