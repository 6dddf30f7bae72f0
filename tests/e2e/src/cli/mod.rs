mod depth;
mod evaluate;
mod export;
mod help;
mod paper_models;
mod process;
mod reading;
