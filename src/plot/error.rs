//! Why a picture could not be drawn.

/// The cause, in the words of the library that failed.
#[derive(Debug, thiserror::Error)]
#[error("cannot draw the picture: {0}")]
pub(crate) struct DrawError(pub String);

impl DrawError {
    pub fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}
