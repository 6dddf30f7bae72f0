mod depth;
mod evaluate;
mod export;
mod help;
