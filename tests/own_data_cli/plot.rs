//! `plot`, judged by what an XML parser finds in its SVGs.

use resvg::usvg::roxmltree::Document;

use super::Desk;

const INNER_CONTOUR: &str = "#0B3C8C";
const OUTER_CONTOUR: &str = "#1F8FD6";
const COAST: &str = "#6E747C";
const CURVE: &str = "#0072B2";

struct Svg(String);

impl Svg {
    /// The picture of `plot`, given these words and this standard input.
    fn of(desk: &Desk, words: &str, input: &str) -> Self {
        let outcome = desk.succeed(&format!("plot {words} --out out.svg"), input);
        assert!(outcome.stdout.is_empty() && !outcome.stderr.contains("warning"));
        Self(String::from_utf8(desk.read("out.svg")).unwrap())
    }

    /// Every text, each followed by a space.
    fn words(&self) -> String {
        let document = Document::parse(&self.0).unwrap();
        let texts = document
            .descendants()
            .filter(|node| node.has_tag_name("text"));
        texts
            .map(|node| format!("{} ", node.text().unwrap().trim()))
            .collect()
    }

    fn says(&self, phrases: &[&str]) {
        let words = self.words();
        for phrase in phrases {
            assert!(words.contains(phrase), "no {phrase:?} in {words:?}");
        }
    }

    /// The corners of the longest line in a colour.
    fn line(&self, colour: &str) -> Vec<(f64, f64)> {
        let document = Document::parse(&self.0).unwrap();
        let lines = document
            .descendants()
            .filter(|node| node.attribute("stroke") == Some(colour));
        let longest = lines
            .filter_map(|node| node.attribute("points"))
            .max_by_key(|text| text.len());
        let corners = longest.unwrap_or_default().split_whitespace();
        let corners = corners.map(|corner| corner.split_once(',').unwrap());
        corners
            .map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()))
            .collect()
    }

    /// The area within that line, by the shoelace formula.
    fn area(&self, colour: &str) -> f64 {
        let line = self.line(colour);
        let twice = line
            .windows(2)
            .map(|two| two[0].0 * two[1].1 - two[1].0 * two[0].1);
        twice.sum::<f64>().abs() / 2.0
    }
}

/// A model of version 2: the von Mises–Fisher law about a place.
fn peak(latitude: f64, longitude: f64, concentration: f64) -> String {
    let (z, radius) = latitude.to_radians().sin_cos();
    let (y, x) = longitude.to_radians().sin_cos();
    let model = serde_json::json!({
        "version": 2, "kind": "tilted-kernels", "dimension": 3, "centres": [[radius * x, radius * y, z]],
        "uniform": 0.0, "layers": [{"weight": 1.0, "concentrations": [concentration]}],
    });
    model.to_string()
}

#[test]
fn the_contours_hold_half_and_nine_tenths_of_the_mass() {
    // Under e^(3z), those shares of the mass lie north of 50.3° and of 13.9°.
    let places = "lat,lon\n53,0\n48,70\n16,140\n12,-100\n-60,-30\n";
    let desk = Desk::new();
    Svg::of(&desk, "north.json -", places).says(&[
        "50% of the mass (20% of the dots)",
        "90% of the mass (60% of the dots)",
        "Hammer",
    ]);

    // About a sharp peak, the cap that holds a share p has an area in proportion to −log(1 − p).
    desk.write("peak.json", &peak(40.0, 10.0, 2000.0));
    let map = Svg::of(&desk, "peak.json", "");
    let ratio = map.area(OUTER_CONTOUR) / map.area(INNER_CONTOUR);
    assert!((ratio / 10f64.log2() - 1.0).abs() < 0.04, "{ratio}");
}

#[test]
fn a_flat_density_gets_no_invented_contours() {
    let desk = Desk::new();
    let model = |weight| {
        format!(
            r#"{{"version": 1, "dimension": 3, "weights": [{weight}], "directions": [[0, 0, 1]]}}"#
        )
    };
    desk.write("flat.json", &model(0));
    let map = Svg::of(&desk, "flat.json", "");
    assert!(map.words().contains("is flat") && map.line(INNER_CONTOUR).is_empty());
    // The southern half is flat, and the northern holds (e − 1)/e = 63% of the mass.
    desk.write("half.json", &model(-1));
    Svg::of(&desk, "half.json", "").says(&["50% of the mass 63% of the mass", "is flat"]);
}

#[test]
fn a_ridge_narrower_than_a_pixel_still_shows() {
    let desk = Desk::new();
    let directions = "[[0, 0.6, 0.8], [0, -0.6, -0.8]]";
    let model = format!(
        r#"{{"version": 1, "dimension": 3, "weights": [1e7, 1e7], "directions": {directions}}}"#
    );
    desk.write("ridge.json", &model);
    let map = Svg::of(&desk, "ridge.json", "");
    assert!(map.words().contains("widened") && map.line(OUTER_CONTOUR).len() > 100);
}

#[test]
fn a_region_has_its_ticks_across_the_date_line_and_around_a_pole() {
    let desk = Desk::new();
    desk.write("fiji.json", &peak(-17.0, 179.0, 600.0));
    Svg::of(&desk, "fiji.json", "").says(&["178°E 180° 178°W", "18°S 16°S"]);
    Svg::of(&desk, "fiji.json --world", "").says(&["Hammer", "60°N"]);
    desk.write("pole.json", &peak(-89.5, 30.0, 100.0));
    Svg::of(&desk, "pole.json", "").says(&["90°E", "90°W", "180°", "80°S"]);
}

#[test]
fn the_frame_follows_the_points_and_owns_up_to_a_stray() {
    let places: String = (0..60)
        .map(|k| format!("{},{}\n", 40 + k % 8, 5 + k / 6))
        .collect();
    let map = Svg::of(
        &Desk::new(),
        "north.json -",
        &format!("lat,lon\n{places}-40,-170\n"),
    );
    map.says(&["44°N", "10°E", "the 61 points", "leaves out 1 of them"]);
}

#[test]
fn places_get_coastlines_and_other_points_do_not() {
    let desk = Desk::new();
    let has_coast = |words, input| !Svg::of(&desk, words, input).line(COAST).is_empty();
    assert!(!has_coast("north.json -", "ra,dec\n83.6,22\n"));
    let vectors = "x,y,z\n0,0.6,0.8\n";
    assert!(has_coast("north.json", "") && !has_coast("north.json --no-coastlines", ""));
    assert!(!has_coast("north.json -", vectors) && has_coast("north.json - --coastlines", vectors));
}

#[test]
fn a_compass_runs_clockwise_from_the_top() {
    // The density peaks at 90°, so its curve leans that way from its start at 0°.
    let desk = Desk::new();
    let lean = |words| {
        let curve = Svg::of(&desk, words, "").line(CURVE);
        let extent = |along: fn(&(f64, f64)) -> f64| {
            let most = |sign: f64| {
                curve
                    .iter()
                    .map(|at| sign * along(at))
                    .fold(f64::MIN, f64::max)
            };
            (most(1.0) - most(-1.0)) / 2.0 - along(&curve[0])
        };
        (extent(|at| at.0), -extent(|at| at.1))
    };
    let (right, up) = lean("circle.json");
    assert!(right < 0.0 && up > 0.0, "{right}, {up}");
    let (right, up) = lean("circle.json --compass");
    assert!(right > 0.0 && up < 0.0, "{right}, {up}");
    Svg::of(&desk, "circle.json - --compass", "angle\n20\n").says(&["N 30° 60° E", "histogram"]);
}

#[test]
fn the_plane_is_that_of_the_neurons_even_if_the_modes_are_tight() {
    let desk = Desk::new();
    let model = |weights: [i32; 3]| {
        let directions = "[[0, 0.8, 0, 0, -0.6, 0], [0, -0.8, 0, 0, 0.6, 0], [0, 0, 0, 1, 0, 0]]";
        format!(
            r#"{{"version": 1, "dimension": 6, "weights": {weights:?}, "directions": {directions}}}"#
        )
    };
    desk.write("broad.json", &model([-12, -12, 12]));
    Svg::of(&desk, "broad.json", "").says(&["u ≈ 0.80 x2 − 0.60 x5 ", "v ≈ 1.00 x4 "]);
    // At two tight, opposite modes, the score has no part along the axis that joins them.
    desk.write("tight.json", &model([-600, -600, 0]));
    Svg::of(&desk, "tight.json", "").says(&["u ≈ 0.80 x2 − 0.60 x5 "]);
    // One tight cluster is seen from above, so neither direction is its own.
    desk.write("lone.json", &model([0, 0, -30_000]));
    assert!(!Svg::of(&desk, "lone.json", "").words().contains("x4"));
}

#[test]
fn fit_draws_what_plot_draws_at_any_thread_count() {
    let desk = Desk::new();
    desk.write(
        "points.csv",
        &desk.succeed("sample north.json --count 100", "").stdout,
    );
    desk.succeed(
        "fit points.csv --model fit.json --neurons 4 --plot fit.SVG",
        "",
    );
    let of_fit = String::from_utf8(desk.read("fit.SVG")).unwrap();
    let of_plot = Svg::of(&desk, "fit.json points.csv --title Same --threads 1", "");
    assert!(of_fit.replace("Density fitted to points.csv", "Same") == of_plot.0);
    of_plot.says(&["validation points"]);
    // The model remembers that its points were not places.
    assert!(Svg::of(&desk, "fit.json", "").line(COAST).is_empty());
}

#[test]
fn a_title_stays_text_and_a_character_without_a_glyph_gets_a_warning() {
    let desk = Desk::new();
    Svg::of(&desk, "circle.json --title <b>&λ", "").says(&["<b>&λ"]);
    let outcome = desk.succeed("plot circle.json --title 風向 --out wind.png", "");
    assert!(outcome.stderr.contains("warning") && outcome.stderr.contains('風'));
    assert!(desk.read("wind.png").starts_with(b"\x89PNG"));
}

#[test]
fn each_refusal_names_its_cause_and_writes_nothing() {
    let desk = Desk::new();
    desk.write("points.svg", "angle\n20\n");
    for (words, cause) in [
        ("north.json --out map.pdf", "end its name with .png or .svg"),
        (
            "north.json --out nowhere/map.png",
            "its folder cannot be found",
        ),
        ("north.json --out map.png --compass", "--compass needs 2"),
        ("circle.json --out map.png --world", "--world needs 3"),
        (
            "north.json points.svg --out map.png",
            "the points have dimension 2",
        ),
        (
            "circle.json points.svg --out points.svg",
            "would overwrite the data",
        ),
        ("absent.json --out map.png", "absent.json"),
    ] {
        let outcome = desk.run(&format!("plot {words}"), "");
        assert!(
            outcome.code != 0 && outcome.stderr.contains(cause),
            "{words}: {}",
            outcome.stderr
        );
    }
    let foreign = desk.run("plot circle.json --out points.svg", "");
    assert!(foreign.code == 1 && foreign.stderr.contains("--force"));
    assert_eq!(desk.read("points.svg"), b"angle\n20\n");
    assert_eq!(std::fs::read_dir(desk.0.path()).unwrap().count(), 3);
}
