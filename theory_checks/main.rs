//! The statements of the paper, checked.
