mod evaluate;
mod export;
mod help;
