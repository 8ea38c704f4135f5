use resvg::usvg::Tree;
use resvg::usvg::roxmltree::Document;

use super::*;
use crate::plot::{font::svg_options, png};
use crate::tests::AWKWARD;

fn row(panel: &str, estimator: Estimator, metric: Metric, space: Curve, n: usize) -> SummaryRow {
    let mean = match space {
        Curve::F1 => 0.7 / (n as f64).sqrt(),
        Curve::F2 | Curve::Pairwise => 0.03 + 0.4 / (n as f64).sqrt(),
        Curve::Teacher => 0.002,
    };
    SummaryRow {
        panel: panel.to_owned(),
        variant: PAPER.to_owned(),
        teacher: "four_7.5".to_owned(),
        dimension: 15,
        neurons: 500,
        estimator,
        space,
        metric,
        n,
        mean,
        sd: 0.2 * mean,
        repetitions: 10,
        x: None,
    }
}

/// Made-up values in the five panels of Figure 3.
fn five_panels() -> Vec<SummaryRow> {
    let panels = [
        ("a", Estimator::Mle, Metric::Kl),
        ("b", Estimator::Ksd, Metric::Kl),
        ("c", Estimator::F1Sd, Metric::Kl),
        ("d", Estimator::Ksd, Metric::Ksd),
        ("e", Estimator::F1Sd, Metric::F1Sd),
    ];
    let mut rows = Vec::new();
    for (panel, estimator, metric) in panels {
        for space in [Curve::F1, Curve::F2, Curve::Teacher] {
            if space != Curve::Teacher || metric != Metric::Kl {
                let sizes = [100, 300, 1000, 3000, 10_000, 30_000];
                rows.extend(sizes.map(|n| row(panel, estimator, metric, space, n)));
            }
        }
    }
    rows
}

fn layout(columns: usize) -> Layout {
    Layout {
        columns,
        x_axis: XAxis::N,
        selected_on_likelihood: true,
    }
}

fn render(rows: &[SummaryRow], layout: &Layout) -> String {
    panels(rows, &[], *layout).svg()
}

/// All the words of a picture, as an XML parser reads them.
fn words(svg: &str) -> String {
    let document = Document::parse(svg).unwrap();
    let texts = document
        .descendants()
        .filter(|node| node.has_tag_name("text"));
    texts
        .filter_map(|node| node.text())
        .map(str::trim)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_short_last_row_sits_under_its_estimators() {
    use Estimator::{F1Sd, Ksd, Mle};
    assert_eq!(cells(&[Mle, Ksd, F1Sd, Ksd, F1Sd], 3), [0, 1, 2, 4, 5]);
    assert_eq!(cells(&[Mle, Ksd, F1Sd, Ksd, Ksd], 3), [0, 1, 2, 3, 4]);
    assert_eq!(cells(&[Ksd, F1Sd, Ksd, F1Sd], 2), [0, 1, 2, 3]);
    let two_teachers = [Mle, Ksd, F1Sd, Mle, Ksd, F1Sd, Ksd, F1Sd, Ksd, F1Sd];
    assert_eq!(cells(&two_teachers, 3)[6..], [7, 8, 10, 11]);
}

#[test]
fn headings_and_footnote_say_what_was_run() {
    let rows = five_panels();
    let said = words(&render(&rows, &layout(3)));
    for phrase in [
        "(c) Trained by F₁-SD, D = 15",
        "four neurons, weights ±7.5",
        "m = 500",
        "10 repetitions",
        "selected on validation likelihood",
    ] {
        assert!(said.contains(phrase), "no {phrase:?} in {said:?}");
    }
    assert!(!said.contains(PAPER) && !said.contains("Not drawn"));

    let other_rule = Layout {
        selected_on_likelihood: false,
        ..layout(3)
    };
    assert!(!words(&render(&rows, &other_rule)).contains("likelihood"));
}

#[test]
fn no_neurons_is_infinite_width() {
    let of_width = |neurons| SummaryRow {
        neurons,
        ..row("a", Estimator::Mle, Metric::Kl, Curve::F2, 100)
    };
    let said = words(&render(&[of_width(0)], &layout(1)));
    assert!(said.contains("Models have m = ∞ neurons"), "{said}");
    let along_widths = Layout {
        x_axis: XAxis::Neurons,
        ..layout(1)
    };
    let said = words(&render(&[0, 10, 100].map(of_width), &along_widths));
    assert!(
        said.contains("10 100 ∞") && !said.contains("Not drawn"),
        "{said}"
    );
}

#[test]
fn a_flagged_row_gets_one_ring_and_the_legend_names_its_warnings() {
    let rows = five_panels();
    const HEADER: &str = "variant,teacher,dimension,neurons,estimator,space,n,repetition,\
        step_size,lambda,stopped_at,diverged,kl,ksd,f1sd,record,kl_uniform,warnings";
    let run = format!(
        "{HEADER}\npaper,four_7.5,15,500,mle,f1,300,0,1,0,9,false,0.1,,,,,untrained grid-edge"
    );
    let mut reader = csv::Reader::from_reader(run.as_bytes());
    let runs: Vec<RunRow> = reader.deserialize().map(Result::unwrap).collect();
    let [plain, ringed] = [&[][..], &runs].map(|runs| panels(&rows, runs, layout(3)).svg());
    assert!(words(&ringed).contains("grid-edge, untrained") && !plain.contains("warning"));
    // One ring is in the legend.
    let lines = |svg: &str| svg.matches("<polyline").count();
    assert_eq!(lines(&ringed), lines(&plain) + 2);
}

#[test]
fn variants_look_different_and_their_labels_stay_text() {
    let labels = [
        "<script>1</script>",
        "a & b",
        "\"quoted\"",
        "]]>",
        "λ = 10⁻³",
        "bell\u{7}rung",
    ];
    let mut rows = Vec::new();
    for label in labels {
        let first_panel = five_panels().into_iter().filter(|row| row.panel == "a");
        rows.extend(first_panel.map(|row| SummaryRow {
            variant: label.to_owned(),
            ..row
        }));
    }
    let said = words(&render(&rows, &layout(1)));
    assert!(
        labels
            .iter()
            .all(|label| said.contains(&label.replace('\u{7}', " "))),
        "{said}"
    );

    let layout = layout(1);
    let sweep = Sweep {
        rows: &rows,
        layout,
    };
    let looks = rows.iter().map(|row| sweep.series(vec![row]).look);
    assert_eq!(distinct(looks.clone().map(|look| look.pen.colour)).len(), 2);
    assert_eq!(distinct(looks).len(), 2 * labels.len());
}

#[test]
fn no_values_hang_the_plot_or_leave_the_page() {
    for (index, &first) in AWKWARD.iter().enumerate() {
        // One picture for each value, with a curve from it to each value and a lone point.
        let mut rows = Vec::new();
        for (panel, metric) in [("a", Metric::Kl), ("b", Metric::Ksd)] {
            let point = |space, n, mean, sd| SummaryRow {
                mean,
                sd,
                ..row(panel, Estimator::Ksd, metric, space, n)
            };
            rows.push(point(Curve::Teacher, 1, first, 0.0));
            for (step, &second) in AWKWARD.iter().enumerate().take(index + 1) {
                rows.push(point(Curve::F1, step, first, second));
                rows.push(point(Curve::F2, usize::MAX >> step, second, first));
            }
        }
        let tree = Tree::from_str(&render(&rows, &layout(2)), &svg_options()).unwrap();
        let (drawn, page) = (tree.root().abs_bounding_box(), tree.size());
        let inside = drawn.left() > -0.1 && drawn.top() > -0.1;
        let inside =
            inside && drawn.right() < page.width() + 0.1 && drawn.bottom() < page.height() + 0.1;
        assert!(inside, "{first}: {drawn:?} on {page:?}");
    }
}

#[test]
fn a_point_that_cannot_be_drawn_is_owned_up_to() {
    let zero = [SummaryRow {
        mean: 0.0,
        ..row("a", Estimator::Mle, Metric::Kl, Curve::F1, 100)
    }];
    let svg = render(&zero, &layout(0));
    assert!(words(&svg).contains("Not drawn: 1 of 1 points"));
    assert!(png(&svg).unwrap().starts_with(b"\x89PNG"));
}
