//! §6: experiments.
