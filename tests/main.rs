//! The programs and the library, as their users meet them. The paper's mathematics is checked in
//! `theory_checks/`. All these tests share one executable, since each further one costs a link.

mod architecture;
mod model_files;
mod own_data;
mod own_data_cli;
mod paper_map;
mod point_files;
mod report;
mod sweeps;
