//! Nodes for log Z in training and validation, where uniform points would miss a model's mass.
//!
//! They first cover the data, at every temperature up to τ's. A solved model may still put its mass
//! where they are sparse, so the engine checks it. If it does, nodes from that model join the pool
//! and the problem is solved again, as in Monte Carlo maximum likelihood (Geyer and Thompson 1992).

use crate::compute::Stream;
use crate::sec3_setting::engine::{Proposal, pooled};
use crate::sec3_setting::{Checked, GibbsMeasure, Points, Quadrature};

/// Nodes are drawn again when a model leaves less than this share of them effective.
const LEAST_EFFECTIVE: f64 = 0.1;

/// Makes sets of nodes that cover some data, and the models that earlier sets missed.
pub(super) struct TemperedNodes<'a> {
    proposal: Proposal,
    missed: &'a [GibbsMeasure<'a>],
}

impl<'a> TemperedNodes<'a> {
    pub fn new(data: &Points, missed: &'a [GibbsMeasure<'a>], stream: &Stream) -> Self {
        let proposal = Proposal::covering(data, &mut stream.child("proposal"));
        Self { proposal, missed }
    }

    pub fn draw(&self, count: usize, stream: &mut Stream) -> Checked<Quadrature> {
        let mut covers = vec![self.proposal.cover(count, stream)];
        for model in self.missed {
            covers.push(model.cover(count / self.missed.len(), stream)?);
        }
        Ok(pooled(&covers))
    }
}

/// Whether enough of `nodes` are effective under `model`.
pub(super) fn are_effective(nodes: &Quadrature, model: &GibbsMeasure) -> bool {
    nodes.gibbs(model.energy()).effective_points() >= LEAST_EFFECTIVE * nodes.nodes().len() as f64
}

/// Whether `nodes`, which `model` was not trained on, find all the mass that the engine finds.
pub(super) fn find_the_mass(nodes: &Quadrature, model: &GibbsMeasure) -> Checked<bool> {
    let (seen, log_z) = (nodes.gibbs(model.energy()), model.log_partition()?);
    let error = log_z.error.hypot(seen.effective_points().sqrt().recip());
    Ok(log_z.value - seen.log_partition() <= (4.0 * error).min(0.25))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{Plain, Zonal, near};
    use crate::{Matrix, Network};

    #[test]
    fn nodes_cover_a_model_if_a_tenth_are_effective_and_they_miss_no_more_than_noise() {
        let measure =
            |kappa: f64| GibbsMeasure::new(Plain(3, move |x| -kappa * x[0]), Stream::new(1));
        let nodes = |count: usize, missed: f64| {
            let weights = vec![(-missed).exp() / count as f64; count];
            Quadrature::weighted(Points::fibonacci(count).into_matrix(), &weights).unwrap()
        };
        let effective = [9.0, 11.0].map(|kappa| are_effective(&nodes(2000, 0.0), &measure(kappa)));
        assert_eq!(effective, [true, false]);
        // Four standard errors are 4/√count, and a quarter of a nat is too much however few the nodes.
        let finds = |(count, missed)| find_the_mass(&nodes(count, missed), &measure(0.01)).unwrap();
        let cases = [
            (10_000, 0.038),
            (10_000, 0.042),
            (16, 0.24),
            (16, 0.26),
            (16, -1.0),
        ];
        assert_eq!(cases.map(finds), [true, false, true, false, true]);
    }

    #[test]
    fn tempered_nodes_give_as_many_again_to_the_models_that_were_missed() {
        let (stream, far) = (&mut Stream::new(1), Zonal::blob(3, -2000.0));
        let well = Network::new(vec![-2000.0], Matrix::new(3, vec![-1.0, 0.0, 0.0])).unwrap();
        let missed = [1, 2].map(|seed| GibbsMeasure::of_network(well.clone(), Stream::new(seed)));
        let maker = TemperedNodes::new(&Zonal::blob(3, 50.0).draws(100, stream), &missed, stream);
        let rule = maker.draw(1000, stream).unwrap();
        assert_eq!(rule.nodes().len(), 2000);
        near(rule.log_partition(&well), far.log_z, 0.03);
    }
}
