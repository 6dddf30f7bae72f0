const address = (id) => document.getElementById(id).href;
try {
  const bindings = await import(address("bindings"));
  await bindings.default({ module_or_path: address("program") });
} catch (error) {
  document.getElementById("starting").textContent =
    "MEgoVista could not start. Check your connection and reload, or try an up-to-date browser.";
  throw error;
}
