//! Components that both the page and the script-free export render.
