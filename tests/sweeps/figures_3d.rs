//! Figures 4 and 5 end to end, at the quick preset.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn attempt(out: &Path, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shallow-ebm"));
    command
        .arg("figure")
        .args(arguments.split(' '))
        .args(["--quick", "--out"])
        .arg(out);
    command.output().unwrap()
}

/// Runs `figure`, and returns all that it said.
fn figure(out: &Path, arguments: &str) -> String {
    let output = attempt(out, arguments);
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{said}");
    said
}

fn bytes(out: &Path, name: &str) -> Vec<u8> {
    fs::read(out.join(name)).expect(name)
}

fn rows(out: &Path, name: &str, header: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(out.join(name)).unwrap();
    assert_eq!(text.lines().next(), Some(header));
    text.lines()
        .skip(1)
        .map(|line| line.split(',').map(str::to_owned).collect())
        .collect()
}

fn numbers(fields: &[String]) -> Vec<f64> {
    fields.iter().map(|field| field.parse().unwrap()).collect()
}

fn records(out: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(out.join("records/planted"))
        .into_iter()
        .flatten();
    files.map(|file| file.unwrap().path()).collect()
}

#[test]
fn the_tables_describe_one_run_and_the_pictures_follow_from_them() {
    let (out, copy) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (out, copy) = (out.path(), copy.path());
    figure(out, "4");
    let written = || fs::metadata(&records(out)[0]).unwrap().modified().unwrap();
    let trained_at = written();
    figure(out, "5");
    assert_eq!((records(out).len(), written()), (1, trained_at));

    // The energies follow from the neurons, and the densities from the energies.
    let header = "x,y,z,teacher_energy,model_energy,teacher_density,model_density";
    let surface: Vec<_> = rows(out, "figure4.csv", header)
        .iter()
        .map(|row| numbers(row))
        .collect();
    let mean = |f: &dyn Fn(&[f64]) -> f64| {
        surface.iter().map(|row| f(row)).sum::<f64>() / surface.len() as f64
    };
    let neurons = rows(out, "figure4_neurons.csv", "network,weight,x,y,z");
    for (network, width, column) in [("teacher", 2, 3), ("model", 64, 4)] {
        let own = neurons.iter().filter(|row| row[0] == network);
        let own: Vec<_> = own.map(|row| numbers(&row[1..])).collect();
        assert_eq!(own.len(), width);
        assert!(
            own.iter()
                .all(|neuron| (neuron[1].hypot(neuron[2]).hypot(neuron[3]) - 1.0).abs() < 1e-9)
        );
        let z = mean(&|row| (-row[column]).exp());
        for row in &surface {
            let term =
                |n: &Vec<f64>| n[0] * (n[1] * row[0] + n[2] * row[1] + n[3] * row[2]).max(0.0);
            let energy = own.iter().map(term).sum::<f64>() / width as f64;
            assert!((energy - row[column]).abs() < 1e-5, "{network} at {row:?}");
            assert!(
                ((-energy).exp() / z - row[column + 2]).abs() < 1e-5,
                "{network} at {row:?}"
            );
        }
    }

    // Figure 5 falls from about the uniform measure's KL to that of Figure 4's model.
    let curve: Vec<_> = rows(out, "figure5.csv", "iteration,kl")
        .iter()
        .map(|row| numbers(row))
        .collect();
    let (first, last) = (curve[0][1], curve[curve.len() - 1][1]);
    let of_uniform = mean(&|row| row[5] * row[5].ln());
    let of_model = mean(&|row| row[5] * (row[5] / row[6]).ln());
    assert!(
        (first / of_uniform - 1.0).abs() < 0.05,
        "{first} against {of_uniform}"
    );
    assert!(
        (last / of_model - 1.0).abs() < 0.05,
        "{last} against {of_model}"
    );
    assert!(last < first / 50.0);

    let mut film = gif::Decoder::new(fs::File::open(out.join("figure4.gif")).unwrap()).unwrap();
    let frames = std::iter::from_fn(|| film.read_next_frame().unwrap().map(|_| ()));
    assert_eq!(frames.count(), curve.len());

    for table in [
        "figure4.csv",
        "figure4_neurons.csv",
        "figure4_frames.csv",
        "figure5.csv",
    ] {
        fs::copy(out.join(table), copy.join(table)).unwrap();
    }
    figure(copy, "4 --plot-only");
    // Each picture is known by its marker, the film included.
    figure(copy, "4 --plot-only");
    figure(copy, "5 --plot-only");
    for picture in [
        "figure4.png",
        "figure4.svg",
        "figure4.gif",
        "figure5.png",
        "figure5.svg",
    ] {
        assert!(bytes(out, picture) == bytes(copy, picture), "{picture}");
    }
    assert!(records(copy).is_empty());
    for picture in ["figure4.svg", "figure5.svg"] {
        assert!(
            String::from_utf8(bytes(out, picture))
                .unwrap()
                .contains("Quick"),
            "{picture}"
        );
    }
}

#[test]
fn a_damaged_record_is_reported_and_recomputed_to_the_same_bytes() {
    let out = tempfile::tempdir().unwrap();
    let out = out.path();
    assert!(!figure(out, "5 --threads 1").contains("damaged"));
    let (record, table) = (&records(out)[0], bytes(out, "figure5.csv"));
    let whole = fs::read_to_string(record).unwrap();
    // Still good JSON, with one digit changed.
    fs::write(record, whole.replacen("-2.5", "-2.6", 1)).unwrap();
    assert!(figure(out, "5 --threads 2").contains("damaged"));
    assert!(fs::read_to_string(record).unwrap() == whole && bytes(out, "figure5.csv") == table);

    figure(out, "5 --seed 99");
    assert!(records(out).len() == 2 && bytes(out, "figure5.csv") != table);
}

#[test]
fn dry_runs_and_shards_draw_nothing_and_the_seeds_feed_the_report() {
    let out = tempfile::tempdir().unwrap();
    let out = out.path();
    figure(out, "5 --repetitions 2 --dry-run");
    assert!(records(out).is_empty());
    figure(out, "5 --repetitions 2 --shard 2/2");
    assert_eq!(records(out).len(), 1);
    figure(out, "5 --repetitions 2 --shard 1/2");
    assert!(records(out).len() == 2 && !out.join("figure5.png").exists());

    figure(out, "5 --repetitions 2");
    let report = Command::new(env!("CARGO_BIN_EXE_shallow-ebm"))
        .args(["report", "--out"])
        .arg(out)
        .output();
    assert!(report.unwrap().status.success());
    let verdicts = rows(out, "report.csv", "claim,case,effect,low,high,verdict");
    assert_eq!(
        verdicts.iter().map(|row| &*row[0]).collect::<String>(),
        "666677"
    );
    assert!(
        verdicts
            .iter()
            .map(|row| numbers(&row[2..5]))
            .all(|e| e[1] < e[0] && e[0] < e[2])
    );
}

#[test]
fn plotting_without_a_table_says_how_to_make_it() {
    let out = tempfile::tempdir().unwrap();
    let output = attempt(out.path(), "4 --plot-only");
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        said.contains("figure4.csv") && said.contains("figure 4 --quick"),
        "{said}"
    );
}
