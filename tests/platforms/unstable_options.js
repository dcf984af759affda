// Emscripten passes no environment on, and the test harness takes unstable options only with this.
Module.preRun = () => {
  ENV.RUSTC_BOOTSTRAP = "1";
};
