mod export;
mod help;
