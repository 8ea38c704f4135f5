//! Appendix D: duality.
