//! The engine: draws, log Z and weighted nodes for any energy, wherever its mass lies.
//!
//! The paper uses uniform points for every sum and every draw. That serves while an energy spans a few
//! nats. But a measure whose KL from τ is K needs about e^K of them (Chatterjee and Diaconis 2018). With
//! fewer, the points miss the mass, and nothing looks amiss: they agree with each other about the part
//! of the sphere that they do see.
//!
//! A [`GibbsMeasure`] therefore searches for the energy's wells first. Then it takes the cheapest
//! method that is sound.
//!
//! | The energy | Method |
//! |---|---|
//! | is so mild that rejection accepts one uniform point in a thousand, and D in 20,000 | draws by the paper's [`RejectionSampler`] |
//! | is a network on the circle or on 𝕊², or one whose directions span at most a plane | an adaptive mesh, which bounds f on every patch and so misses nothing |
//! | lives on the [cube](super::cube) | a sum over every corner |
//! | is any other | tempering |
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
//! # Tempering, step by step
//!
//! | Step | Files |
//! |---|---|
//! | 1. Descend to the bottoms of the wells. | `search` |
//! | 2. Let a cloud of Markov chains spread from a bottom until it fills that mode. | `modes`, `cloud`, `valleys`, `swarm` |
//! | 3. Fit to each cloud a law with exact draws. The mixture of these laws is the *proposal* q. | `law`, `proposal`, `axes`, `mixture`, `clusters` |
//! | 4. Carry draws of q through the measures q^(1−β) e^(−βf), as β rises from 0 to 1. Each such *run* ends with a weight. | `annealing` |
//! | 5. Average the weights to get Z. Keep end points in proportion to their weights to get draws. | `importance` |
//!
//! Each draw comes from a run of its own, so the draws are independent. They follow the measure but
//! for about a thousandth of its mass. If the runs do not reach every mode that was found, or a few
//! of them outweigh the rest, there are no draws and log Z is not [trusted](LogPartition::trusted).
//!
//! Training needs two more things: `particles`, which follow a measure as its energy changes, and
//! `nodes`, which serve several measures at once.
//!
//! # What the search finds
//!
//! It descends from 96 random points, from the lowest of 16,384 more, and from the 512 lowest of the
//! points that the energy [suspects](super::Energy::suspected_wells).
//!
//! - A network suspects the lowest point of each of its 2048 steepest neurons, and a point on each
//!   one's kink.
//! - A formula takes each expression that it has in brackets, and suspects the points where that is
//!   highest, lowest or zero. It looks for them by some hundreds of climbs.
//!
//! So a well is found if the energy falls towards it from one of those starts, or if it covers 1/2000
//! of the sphere. A thin valley is found too, but is refused unless it is a ring about a suspect.
//!
//! Any other well is missed, as it would be by every method that only evaluates f. An energy of your
//! own that has such wells must name them in [`suspected_wells`](super::Energy::suspected_wells).

mod annealing;
mod axes;
mod cloud;
mod clusters;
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
#[cfg(test)]
mod tests;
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
