//! Appendix B: gradient flows.
