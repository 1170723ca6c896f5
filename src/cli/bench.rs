//! `orbweft bench`.

use clap::Args;
use orbweft::bench::{self, CPU_CASES, Case, Measurement};

use super::backend::{Backend, Placement};
use super::devices::cpu_name;
use super::{Result, say};

#[derive(Args)]
pub struct Bench {
    /// The cases to run [default: the backend's standard cases]
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
    #[command(flatten)]
    placement: Placement,
    /// Print a JSON list
    #[arg(long)]
    json: bool,
    /// Name every case, and run none
    #[arg(long, conflicts_with_all = ["cases", "json"])]
    list: bool,
}

impl Bench {
    pub async fn execute(self) -> Result {
        if self.list {
            bench::cases().map(|case| case.name).chain(CPU_CASES).for_each(say);
            return Ok(());
        }
        let only_cpu = self.placement.backend == Some(Backend::Cpu);
        let names: Vec<&str> = match (self.cases.is_empty(), only_cpu) {
            (false, _) => self.cases.iter().map(String::as_str).collect(),
            (true, true) => CPU_CASES.into(),
            (true, false) => bench::cases().filter(|case| case.standard).map(|case| case.name).collect(),
        };
        // A misspelt name is refused before any case runs.
        let gpu_case = |name: &&str| (!only_cpu && !CPU_CASES.contains(name)).then(|| Case::named(name)).transpose();
        let gpu_cases = names.iter().map(gpu_case).collect::<Result<Vec<_>, _>>()?;
        let gpu = if gpu_cases.iter().any(Option::is_some) { Some(self.placement.open_gpu().await?) } else { None };

        let mut measurements = Vec::new();
        for (name, case) in names.iter().zip(gpu_cases) {
            let measured = match case.zip(gpu.as_ref()) {
                Some((case, gpu)) => case.run(gpu).await,
                None => bench::run_on_cpu(name, cpu_name()).await,
            };
            match measured {
                Ok(measurement) => {
                    if !self.json {
                        say(describe(&measurement));
                    }
                    measurements.push(measurement);
                }
                Err(error) => eprintln!("{name}: {error}"),
            }
        }
        if self.json {
            say(serde_json::to_string_pretty(&measurements)?);
        }
        match names.len() - measurements.iter().filter(|measurement| measurement.outcome.valid).count() {
            0 => Ok(()),
            failed => Err(format!("{failed} of {} cases did not run or missed their quality conditions", names.len()))?,
        }
    }
}

fn describe(Measurement { case, backend, device, outcome }: &Measurement) -> String {
    let figure = |(name, value): (_, &f64)| match value.abs() {
        0.0 | 0.01..1e6 => format!(", {name} {value:.2}"),
        _ => format!(", {name} {value:.2e}"),
    };
    let figures: String = outcome.figures.iter().map(figure).collect();
    let verdict = if outcome.valid { "" } else { ", INVALID" };
    format!("{case:<14}{:>10.4} ms  {backend} ({device}){figures}{verdict}", outcome.ms)
}
