//! A method from outside the crate is tuned, recorded and drawn like a built-in one.

use shallow_ebm::figures::{FigureError, Summary, run_experiment};
use shallow_ebm::runner::{Experiment, Options, Record, Variant};
use shallow_ebm::sec5_algorithms::method::Discrepancy;
use shallow_ebm::sec5_algorithms::recipe::Selection;
use shallow_ebm::sec5_algorithms::{
    Batches, Estimator, Gradient, Likelihood, Loss, Method, Recipe, Space,
};
use shallow_ebm::sec6_experiments::Teacher;
use shallow_ebm::{Matrix, Network, Points, Stream};

use super::support::Folder;

/// Maximum likelihood under another name, with so many samples of the chain a step.
struct Own(&'static str, usize);

impl Method for Own {
    fn name(&self) -> &str {
        self.0
    }

    fn loss<'a>(&self, data: &'a Points, _: &Recipe, stream: Stream) -> Box<dyn Loss + 'a> {
        Box::new(Likelihood::by_chain(data, self.1, stream))
    }

    fn discrepancy(&self) -> Option<Discrepancy> {
        Some(|sample, _, _, _| sample.len() as f64)
    }
}

fn run(folder: &Folder, method: impl Method + 'static) -> Result<Summary, FigureError> {
    let teacher = Teacher::with_random_directions("pair", vec![6.0, -6.0], 4);
    let mut variant =
        Variant::new("v", teacher, vec![400], vec![Estimator::Mle]).with_method(method);
    (variant.neurons, variant.repetitions, variant.training.steps) = (12, 1, Some(30));
    // Its discrepancy is a constant, which could choose no model.
    variant.training.selection = Some(Selection::Likelihood);
    run_experiment(
        &Experiment::new("own", vec![variant]),
        &Options::new(folder.path("")),
        |_| {},
    )
}

#[test]
fn an_outside_method_gets_rows_records_a_panel_and_a_report() {
    let folder = Folder::new();
    let summary = run(&folder, Own("my-loss", 100)).unwrap();
    let own = |metric: &str| {
        let is_own = |row: &&shallow_ebm::sec6_experiments::tables::SummaryRow| {
            row.estimator.to_string() == "my-loss" && row.metric.to_string() == metric
        };
        summary.rows.iter().find(is_own).unwrap().mean
    };
    // The uniform measure scores 0.6.
    assert!(own("kl") < 0.2 && own("my-loss") == 2000.0);
    let last = folder.rows("own_runs.csv").pop().unwrap();
    let record = Record::read(folder.path(&last["record"])).unwrap();
    assert_eq!(record.settings.estimator.to_string(), "my-loss");
    assert!(folder.text("own.svg").contains("test my-loss"));
    folder.run("report --out .");
    assert!(folder.text("report.md").contains("my-loss"));
}

#[test]
fn editing_an_outside_method_retrains_it_and_nothing_else() {
    let folder = Folder::new();
    let trained = |samples| run(&folder, Own("own", samples)).unwrap().trained;
    assert_eq!([trained(100), trained(100), trained(101)], [40, 0, 20]);
}

/// Maximum likelihood, with an edit that may depend on the step.
struct Edited(fn(usize, &mut Gradient));

impl Method for Edited {
    fn name(&self) -> &str {
        "edited"
    }

    fn loss<'a>(&self, data: &'a Points, _: &Recipe, stream: Stream) -> Box<dyn Loss + 'a> {
        struct Steps<L>(L, usize, fn(usize, &mut Gradient));
        impl<L: Loss> Loss for Steps<L> {
            fn gradient(&mut self, network: &Network, space: Space) -> Gradient {
                let mut gradient = self.0.gradient(network, space);
                self.2(self.1, &mut gradient);
                self.1 += 1;
                gradient
            }
        }
        Box::new(Steps(Likelihood::by_chain(data, 50, stream), 0, self.0))
    }
}

#[test]
fn an_edit_to_the_directions_alone_or_to_a_later_step_or_to_f2_is_noticed() {
    let folder = Folder::new();
    let trained = |edit| run(&folder, Edited(edit)).unwrap().trained;
    assert_eq!([trained(|_, _| {}), trained(|_, _| {})], [40, 0]);
    let edits: [fn(usize, &mut Gradient); 3] = [
        |_, gradient| {
            let rows = gradient.neurons.iter_mut().flat_map(Matrix::rows_mut);
            rows.for_each(|row| row.fill(0.0));
        },
        |step, gradient| gradient.weights[0] += f64::from(step > 2),
        |_, gradient| gradient.weights[0] += f64::from(gradient.neurons.is_none()),
    ];
    assert_eq!(edits.map(trained), [20; 3]);
}

#[test]
fn a_name_that_files_cannot_hold_is_refused() {
    for name in [
        "mle",
        "kl",
        "",
        "../up",
        "=1+1",
        "NCE",
        "a-name-of-twenty-five-abc",
    ] {
        let refusal = run(&Folder::new(), Own(name, 1)).unwrap_err().to_string();
        assert!(refusal.contains("method of its own"), "{refusal}");
    }
}

#[test]
fn a_loss_refuses_what_it_would_get_silently_wrong() {
    let on_sphere = Points::uniform(9, 3, &mut Stream::new(1));
    let lifted = Matrix::from_rows(3, [[0.6, 0.8, 1.0]]);
    let panics = |attempt: &dyn Fn()| {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(attempt)).is_err()
    };
    let chain = |data, samples| Likelihood::by_chain(data, samples, Stream::new(2));
    assert!(!panics(&|| drop(chain(&on_sphere, 1))));
    assert!(panics(&|| drop(chain(&lifted, 1))));
    assert!(panics(&|| drop(chain(&on_sphere, 0))));
    assert!(panics(&|| drop(
        chain(&on_sphere, 1).with_batches(0, Stream::new(3))
    )));
    assert!(panics(&|| drop(Batches::of(9, 0, Stream::new(3)))));
}
