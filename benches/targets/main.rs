//! Measures the project's speed, each figure beside its yardstick in the same run. Linux only.
//!
//! `cargo bench` runs every section but `fifty` and `soak`; `cargo bench -- wire fifteen` runs those named.
//! It needs `slidy` on the path, and the published boards in `SLIDESOLVE_TEST_DATA`.

mod boards;
mod calls;
mod echo;
mod fifteen;
mod jobs;
mod lengths;
mod library;
mod load;
mod matrix;
mod process;
mod proofs;
mod python;
mod rules;
mod soak;
mod wire;

use std::fmt::Display;

#[rustfmt::skip]
const SECTIONS: [&str; 15] = [
    "library", "wire", "fifteen", "shapes", "load", "proofs", "sharing", "uniform", "lengths",
    "jobs", "python", "matrix", "counting", "multi-tile", "goals",
];

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut sections: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if sections.is_empty() {
        sections = SECTIONS.map(String::from).into();
    }
    for section in sections {
        match section.as_str() {
            "library" => library::run().await,
            "wire" => wire::run().await,
            "fifteen" => fifteen::run().await,
            "shapes" => fifteen::other_shapes().await,
            "load" => load::run().await,
            "proofs" => proofs::run().await,
            "sharing" => proofs::sharing().await,
            "uniform" => proofs::uniform(),
            "fifty" => proofs::fifty(),
            "lengths" => lengths::run().await,
            "jobs" => jobs::run().await,
            "python" => python::run().await,
            "matrix" => matrix::run().await,
            "counting" => rules::counting().await,
            "multi-tile" => rules::multi_tile(),
            "goals" => rules::goals().await,
            "soak" => soak::run().await,
            "echo-server" => echo::serve().await,
            _ => panic!("the sections are {SECTIONS:?}, fifty and soak"),
        }
    }
}

/// Starts a Markdown table.
fn table(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Starts a table of [`row`]s.
fn measures(title: &str) {
    table(title, &["Measure", "Result", "From"]);
}

fn row(measure: &str, result: impl Display, from: impl Display) {
    println!("| {measure} | {result} | {from} |");
}

/// A ratio, to three figures or so.
fn times(ratio: f64) -> String {
    format!("{ratio:.*}×", if ratio < 10.0 { 2 } else { 0 })
}

/// Seconds, in a unit that suits them.
fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (unit, name) = units.into_iter().find(|&(unit, _)| seconds >= unit).unwrap_or((1e-9, "ns"));
    let count = seconds / unit;
    format!("{count:.*} {name}", usize::from(count < 10.0))
}

/// The value that this share of `values` lies below.
fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

/// The medians of several rounds' measurements, so that rivals take turns under the same noise.
async fn medians<const N: usize>(
    rounds: usize,
    mut round: impl AsyncFnMut() -> [f64; N],
) -> [f64; N] {
    let mut all = Vec::new();
    for _ in 0..rounds {
        all.push(round().await);
    }
    std::array::from_fn(|index| quantile(all.iter().map(|round| round[index]).collect(), 0.5))
}
