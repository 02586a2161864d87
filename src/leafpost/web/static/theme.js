// Runs before the first paint, so that a chosen theme never flashes the other one.
document.documentElement.dataset.theme =
  JSON.parse(localStorage.getItem("leafpost:appearance"))?.theme ?? "system";
