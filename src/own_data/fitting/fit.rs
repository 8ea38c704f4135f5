//! The ways to fit, and the choice between a plain network and a kernel base.

use super::blur::Blurred;
use super::caps::network_of;
use super::growth;
use super::kernels::{Stack, most_points};
use super::start::von_mises_fisher;
use super::training::{FitProgress, Judged, Progress, Training};
use crate::compute::Stream;
use crate::model::{KernelEstimate, Model, TiltedKernels};
use crate::own_data::precision::SAME_POINT;
use crate::own_data::{Density, OwnDataError, error::Result};
use crate::sec3_setting::engine::mean;
use crate::sec3_setting::{Energy, LogPartition, Network, Points, SettingError, log_surface_area};

const MIN_POINTS: usize = 20;
pub(crate) const MAX_NEURONS: usize = 16_384;

/// The settings of [`fit`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FitSettings {
    /// The seed of the validation split and of training. The default is 0.
    pub seed: u64,
    /// The number of neurons, from 1 to 16,384. By default there are as many as the data call for.
    pub neurons: Option<usize>,
}

/// A reason to doubt a fit. It displays as a sentence for the user.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FitWarning {
    /// log Z is not known to within 0.01 nats.
    #[error("the standard error of log Z is above 0.01, and every log-density shares it")]
    UntrustedLogPartition,
    /// The model has learnt nothing that carries over to new points.
    #[error("the model is no better than the uniform law on the validation points")]
    NoBetterThanUniform,
    /// This share of the rows lies at places that come up again and again, with no other nearby.
    #[error(
        "{:.1}% of the rows lie at places that come up again and again, so the model may have a \
         spike on each, which shows where it is; delete any that stand for a missing value", 100.0 * .0
    )]
    ManyDuplicates(f64),
}

/// A fitted model, and how it compares with simpler ones.
///
/// Each NLL is the mean negative log-likelihood of the validation points, in nats against surface
/// measure. Lower is better.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The chosen model. It is `network`, unless [`fit_with_auto_base`] chose a kernel base, which
    /// holds the points.
    pub model: Model,
    /// The plain network, with biases.
    pub network: Network,
    /// The NLL of `model`, measured before the validation points joined any kernel base. They helped
    /// to choose the model, so new points will do a little worse.
    pub validation_nll: f64,
    /// The NLL of `network`.
    pub network_nll: f64,
    /// The NLL of the uniform law.
    pub uniform_nll: f64,
    /// The NLL of one von Mises–Fisher law, fitted to the training points.
    pub von_mises_fisher_nll: f64,
    /// The NLL of a [`kernel_estimate`] of the training points.
    pub kernel_nll: f64,
    /// Whether that estimate clearly beats `network`.
    pub kernels_are_better: bool,
    /// The number of points that training saw.
    pub training_points: usize,
    /// The number of points held out.
    pub validation_points: usize,
    /// The step of the checkpoint that `network` comes from.
    pub stopped_at: usize,
    /// log Z of `model`, as [`Density`] finds it under the same seed.
    pub log_partition: LogPartition,
    /// What the user should be told of `model`.
    pub warnings: Vec<FitWarning>,
}

/// Fits a network to 20 `points` or more, and calls `progress` at each checkpoint.
///
/// This is the paper's model, but not its estimator: no F1 norm is bounded or penalised. Neurons
/// are added one at a time, to minimise a noise-contrastive loss plus a price for each. If held-out
/// points ask for finer detail, many more are then trained on the likelihood, with early stopping.
pub fn fit(
    points: &Points,
    settings: &FitSettings,
    mut progress: impl FnMut(FitProgress),
) -> Result<Fit> {
    fit_on(false, points, settings, &mut progress)
}

/// Does what [`fit`] does, and also fits a kernel estimate with a network that tilts it. That is
/// the chosen model if the validation points clearly prefer it.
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
) -> Result<Fit> {
    fit_on(true, points, settings, &mut progress)
}

fn fit_on(auto: bool, points: &Points, settings: &FitSettings, progress: Progress) -> Result<Fit> {
    require_fittable(points)?;
    SettingError::within("neurons", settings.neurons.unwrap_or(1), 1..=MAX_NEURONS)?;
    let training = Training::new(points, Stream::new(settings.seed).child("fit"));
    let (all, held) = (&training.all, &training.validation);
    let judge = |density: &Density<Model>| {
        let scores = density.scores(held);
        scores.map(|scores| Judged::new(&scores.log_densities, scores.log_partition.error))
    };

    let (network, stopped_at) = training.run(settings.neurons, progress);
    let mut density = Density::of(network.clone().into(), settings.seed)?.drawable()?;
    let plain = judge(&density)?;

    let uniform_nll = log_surface_area(points.dimension());
    let most = most_points(points.dimension());
    let centres = all.centres(training.rows.iter().copied().take(most));
    let stack = Stack::fitted(all, &centres, &mut training.stream.child("kernels"));
    let kernels = stack.on(all, &centres);
    let under_kernels = kernels.energies(held).into_iter().map(|f| -f - uniform_nll);
    let untilted = Judged::new(&Vec::from_iter(under_kernels), 0.0);

    let mut chosen = plain;
    if auto {
        let (mut best, mut tilt) = (untilted, None);
        if let Some(network) = grown_on(&kernels, &training, settings) {
            let tilted = TiltedKernels::new(kernels.clone(), Some(network.clone()));
            let tilted = Density::of(Model::Tilted(tilted), settings.seed)?;
            let judged = judge(&tilted)?;
            if tilted.log_partition().trusted && judged.beats(&untilted) {
                (best, tilt) = (judged, Some(network));
            }
        }
        if best.beats(&plain) {
            // Where kernels win, detail is what counts, so the validation points get kernels too.
            let base = match points.len() <= most {
                true => stack.on(all, &all.centres(0..points.len())),
                false => kernels,
            };
            let model = Model::Tilted(TiltedKernels::new(base, tilt));
            (density, chosen) = (Density::of(model, settings.seed)?.drawable()?, best);
        }
    }

    let (law, at_sites) = (von_mises_fisher(&training.points), all.share_at_sites());
    let warnings = [
        (!density.log_partition().trusted).then_some(FitWarning::UntrustedLogPartition),
        (chosen.nll > uniform_nll - 1e-3).then_some(FitWarning::NoBetterThanUniform),
        (at_sites > 0.0).then_some(FitWarning::ManyDuplicates(at_sites)),
    ];
    let under_law = Vec::from_iter(held.rows().map(|x| law.log_density(x)));
    Ok(Fit {
        model: density.model().clone(),
        network,
        validation_nll: chosen.nll,
        network_nll: plain.nll,
        uniform_nll,
        von_mises_fisher_nll: uniform_nll - mean(&under_law),
        kernel_nll: untilted.nll,
        kernels_are_better: untilted.beats(&plain),
        training_points: training.points.len(),
        validation_points: held.len(),
        stopped_at,
        log_partition: density.log_partition(),
        warnings: warnings.into_iter().flatten().collect(),
    })
}

/// The network that grows on top of a kernel estimate, unless no cap pays for itself there.
fn grown_on(base: &KernelEstimate, training: &Training, settings: &FitSettings) -> Option<Network> {
    // The noise is drawn from the base, so its density against the base is 1.
    let draws = |count, stream: &mut Stream| base.draws(count, stream);
    let contrast = training.against(draws, |_| 0.0);
    let (mut caps, stream) = (Vec::new(), training.stream.child("tilt"));
    let most = settings.neurons.unwrap_or(usize::MAX);
    growth::grow(&contrast, &[], most, &stream, |found| caps = found);
    (!caps.is_empty()).then(|| network_of(&caps))
}

/// The classical estimate alone: a mixture of von Mises–Fisher kernels of fifteen widths.
///
/// It takes at most 131,072 of the points on the circle and on 𝕊², 8192 up to dimension 64, and
/// fewer above. The seed chooses them, and the folds on which the widths are weighed.
pub fn kernel_estimate(points: &Points, seed: u64) -> Result<KernelEstimate> {
    require_fittable(points)?;
    let mut stream = Stream::new(seed).child("kernels");
    let order = stream.child("subsample").permutation(points.len());
    let all = Blurred::of(points, stream.child("blur"));
    let centres = all.centres(order.into_iter().take(most_points(points.dimension())));
    Ok(Stack::fitted(&all, &centres, &mut stream).on(&all, &centres))
}

fn require_fittable(points: &Points) -> Result {
    OwnDataError::require_points("fit", points.len(), MIN_POINTS)?;
    OwnDataError::require_dimension(points.dimension())?;
    let mut beside_first = points.values().iter().zip(points.row(0).iter().cycle());
    match beside_first.all(|(a, b)| (a - b).abs() < SAME_POINT) {
        true => Err(OwnDataError::OneDistinctPoint(points.len())),
        false => Ok(()),
    }
}
