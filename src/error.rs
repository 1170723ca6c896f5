//! The one error type. Every message names a cause and, where there is one, a place.

use std::fmt::Display;

/// Why something could not be done. It is one pointer, so that the code which passes it on stays small.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<ErrorKind>);

/// What an [`Error`] is about.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A scene, file or argument is wrong.
    #[error("{place}: {cause}")]
    Input {
        /// A file and line, or a path into the scene such as `particles[0].damping`.
        place: String,
        /// What is wrong there.
        cause: String,
    },
    /// The device is missing, too small or lost.
    #[error("{0}")]
    Device(String),
    /// The simulation left the range of its numbers.
    #[error("{0}")]
    Diverged(String),
    /// Another rank has stopped, with an error of its own.
    #[error("rank {0} stopped before the run was over")]
    Abandoned(usize),
}

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(kind))
    }
}

impl Error {
    /// What it is about.
    pub fn kind(&self) -> &ErrorKind {
        &self.0
    }

    /// An error in the user's input at `place`.
    pub fn input(place: impl ToString, cause: impl ToString) -> Self {
        ErrorKind::Input { place: place.to_string(), cause: cause.to_string() }.into()
    }

    /// `what` was found to have blown up at `step`, or some time before.
    pub(crate) fn diverged(step: u64, what: impl Display) -> Self {
        let cause = if step == 0 { "a force has no value at the start" } else { "the time step may be too long" };
        Self::out_of_range(format!("{what} stopped being finite by step {step}: {cause}"))
    }

    /// `key` names what the scene holds beside particles.
    pub(crate) fn needs_gpu(key: &str) -> Self {
        Self::input(key, "the cpu backend runs particles only: use webgpu or cuda, on a GPU")
    }

    pub(crate) fn out_of_range(message: String) -> Self {
        ErrorKind::Diverged(message).into()
    }

    pub(crate) fn device(message: impl ToString) -> Self {
        ErrorKind::Device(message.to_string()).into()
    }
}
