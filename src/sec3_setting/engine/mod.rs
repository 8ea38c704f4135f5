//! The engine: draws, log Z and weighted nodes for any energy, wherever its mass lies.
//!
//! The paper proposes uniform points for everything, which serves while an energy spans a few nats.
//! A measure at a KL of K from τ needs about e^K of them (Chatterjee and Diaconis 2018). With fewer,
//! nothing looks amiss: the points agree with each other about the part of the sphere that they see.
//!
//! A [`GibbsMeasure`] first searches for wells, and then takes the cheapest method that is sound.
//!
//! | The energy | Method |
//! |---|---|
//! | has a floor that accepts one uniform point in a thousand | draws by the paper's [`RejectionSampler`] |
//! | is a network on the circle or on 𝕊², or its directions span at most a plane | an adaptive mesh, which bounds f on every patch and so misses nothing |
//! | is any other | tempering, from a proposal with a law in the shape of each mode |
//!
//! Tempering passes through the measures q^(1−β) e^(−βf), from the proposal q at β = 0 to the Gibbs
//! measure at β = 1. Each draw has a run of its own, so draws are independent. They follow the
//! measure but for about a thousandth of its mass. If the runs do not reach every mode that was
//! found, or a few of them outweigh the rest, there are no draws and log Z is not
//! [trusted](LogPartition::trusted).
//!
//! ```
//! use shallow_ebm::sec3_setting::{GibbsMeasure, Quadrature};
//! use shallow_ebm::{Matrix, Network, Stream};
//!
//! // In D = 30, a cap about x₁ = 1 and its mirror image, which is one nat higher.
//! let axis = |sign: f64| Vec::from_iter((0..30).map(|i| if i == 0 { sign } else { 0.0 }));
//! let cold = Network::new(vec![-400.0, -398.0], Matrix::from_rows(30, [axis(1.0), axis(-1.0)]))?;
//! let measure = GibbsMeasure::new(&cold, Stream::new(1));
//!
//! let draws = measure.sample(2000, &mut Stream::new(2))?;
//! let ahead = draws.rows().filter(|x| x[0] > 0.0).count() as f64 / 2000.0;
//! assert!((ahead - 0.72).abs() < 0.04);
//!
//! // Uniform points miss most of the mass, and give no sign of it.
//! let by_uniform_points = Quadrature::uniform(100_000, 30, &mut Stream::new(3)).log_partition(&cold);
//! assert!(measure.log_partition()?.value > by_uniform_points + 20.0);
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```
//!
//! # What the search finds
//!
//! It descends from 96 random points, from the lowest of 16,384 more, and from the 512 lowest of the
//! points that the energy [suspects](super::Energy::suspected_wells). A network suspects the lowest
//! point of each of its 2048 steepest neurons, and a point on each one's kink. A formula suspects
//! where whatever it has in brackets is highest, lowest or zero, as far as some hundreds of climbs
//! find. So a well is found if the energy falls towards it from one of those starts, or if it covers
//! 1/2000 of the sphere. A thin valley that is not a ring about a suspect is found, and refused.
//!
//! Any other well is missed, as it would be by every method that only evaluates f. An energy of your
//! own that has such wells must name them in [`suspected_wells`](super::Energy::suspected_wells).

mod annealing;
mod axes;
mod cloud;
mod importance;
mod law;
mod log_partition;
mod measure;
mod mesh;
mod mixture;
mod modes;
mod nodes;
mod particles;
mod proposal;
mod rejection;
mod search;
mod swarm;
mod valleys;
mod von_mises_fisher;
mod weights;

pub(crate) use importance::{Effort, Tilted};
pub use log_partition::LogPartition;
pub use measure::GibbsMeasure;
pub(crate) use mesh::Mesh;
pub(crate) use mixture::Mixture;
pub(crate) use nodes::pooled;
pub(crate) use particles::Particles;
pub(crate) use proposal::Proposal;
pub use rejection::RejectionSampler;
pub(crate) use search::{descend, lowest_of_batches};
pub(crate) use von_mises_fisher::VonMisesFisher;
pub(crate) use weights::{mean, pick, running_totals};
