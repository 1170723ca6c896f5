//! What every system's checks share.

use std::fmt;

use orbweft::scene::LoadedScene;
use orbweft::{Gpu, Result, World};

/// A scene on one backend, to be checked over `steps` steps.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub loaded: &'a LoadedScene,
    /// None for the CPU.
    pub gpu: Option<&'a Gpu>,
    pub steps: u32,
}

impl Trial<'_> {
    /// A fresh world, at step 0.
    pub async fn world(self) -> Result<World> {
        match self.gpu {
            Some(gpu) => World::new(self.loaded, gpu).await,
            None => World::on_cpu(self.loaded),
        }
    }
}

/// One comparison with the reference.
pub struct Check {
    pub name: &'static str,
    pub error: f64,
    /// Infinite for a figure that is only reported.
    pub limit: f64,
}

impl Check {
    pub fn passes(&self) -> bool {
        self.error <= self.limit
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let relation = if self.passes() { "within" } else { "OVER" };
        write!(formatter, "{:<24}{:>8.1e}", self.name, self.error)?;
        if self.limit.is_finite() { write!(formatter, "  {relation} {:.1e}", self.limit) } else { Ok(()) }
    }
}
