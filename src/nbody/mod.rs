//! Mutual gravity.

mod cpu;

pub use cpu::CpuParticles;
