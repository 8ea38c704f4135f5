//! B.2: the flow (30) of a density h over all directions, as a sum of kernels at the data and the nodes.

use super::Objective;
use crate::compute::Matrix;
use crate::sec3_setting::{DiscreteGibbs, KernelSum, SettingError, f2_kernel};

impl Objective<'_> {
    /// F(h) = R(f) + λ‖f‖²_F2.
    pub fn mean_field_value(&self, energy: &KernelSum) -> f64 {
        self.base.cross_entropy(self.data, energy) + self.lambda * energy.f2_norm().powi(2)
    }

    /// Follows dh/dt = −⟨dR, σ(θ·x)⟩ − 2λh from h = 0, and returns the energy that it reaches.
    ///
    /// It stores the kernel between each node and every node and data point.
    pub fn mean_field_flow(&self, step_size: f64, steps: usize) -> Result<KernelSum, SettingError> {
        SettingError::require_positive("step_size", &[step_size])?;
        let nodes = self.base.nodes();
        let centres = Matrix::from_rows(nodes.width(), nodes.rows().chain(self.data.rows()));
        let kernels_at = |x| centres.rows().map(move |z| f2_kernel(x, z));
        let gram = Matrix::new(centres.len(), nodes.rows().flat_map(kernels_at).collect());

        let mut coefficients = vec![0.0; centres.len()];
        for _ in 0..steps {
            let model = DiscreteGibbs::tilted(self.base.log_weights(), gram.dots(&coefficients));
            // −dR is the model's measure less the data's.
            let mut pulls = model.probabilities();
            pulls.resize(centres.len(), -1.0 / self.data.len() as f64);
            for (a, pull) in coefficients.iter_mut().zip(pulls) {
                *a += step_size * (pull - 2.0 * self.lambda * *a);
            }
        }
        KernelSum::new(coefficients, centres).map_err(|_| SettingError::Diverged(steps))
    }
}
