// Rust's test harness accepts unstable options only with this variable, and Emscripten does not
// pass the environment on.
Module.preRun = () => {
  ENV.RUSTC_BOOTSTRAP = "1";
};
