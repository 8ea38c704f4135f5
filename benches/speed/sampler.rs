//! The engine on a cold network, for `benches/baseline/sampler.py`.

use std::time::Instant;

use serde_json::json;
use shallow_ebm::sec3_setting::GibbsMeasure;
use shallow_ebm::{Network, Stream};

use crate::workload::teacher;

/// Each search ends with another proposal, and with moves or none.
const SEARCHES: u64 = 4;
const DRAWS: usize = 20_000;

/// The teacher, with every weight at −75.
pub fn cold_network() -> Network {
    Network::new(vec![-75.0; 4], teacher(15).neurons().clone()).expect("finite weights")
}

/// Prints the network, and what each search tuned and drew, as a line of JSON. Then, for each
/// search's index that it reads, it prints the seconds of as many draws again.
pub fn serve() {
    let (cold, mut stream) = (cold_network(), Stream::new(0));
    let seeds = (1..=SEARCHES).map(Stream::new);
    let measures = Vec::from_iter(seeds.map(|seed| GibbsMeasure::new(&cold, seed)));
    let mut draws = |measure: &GibbsMeasure| measure.sample(DRAWS, &mut stream).expect("draws");
    let searches = measures.iter().map(|measure| {
        let log_z = measure.log_partition().expect("a finite energy");
        json!({
            "tuning": measure.tuning().expect("the network is tempered"),
            "log_z": [log_z.value, log_z.error],
            "draws": draws(measure).rows().collect::<Vec<_>>(),
        })
    });
    let case = json!({
        "weights": cold.weights(),
        "directions": cold.directions().collect::<Vec<_>>(),
        "searches": searches.collect::<Vec<_>>(),
    });
    println!("{case}");
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let measure = &measures[line.parse::<usize>().expect("an index")];
        let start = Instant::now();
        std::hint::black_box(draws(measure));
        println!("{}", start.elapsed().as_secs_f64());
    }
}
