# Leaks that leakloop accepts: see assert.known.
- fingerprint: "v1:ccacf4fbc265bd47"
  reason: "Fixed in the next release of the plugin."
  cause: "static-field"
  suspect: "com.acme.Host.listeners"
  type: "com.acme.PluginLoader"
