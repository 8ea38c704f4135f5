//! The vector kernel, random streams and threads.
