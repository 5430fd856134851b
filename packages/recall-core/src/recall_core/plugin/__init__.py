"""Finding, loading and calling plugins, and reading their settings.

`discovery` lists the plugins and `configuration` reads the settings. Both are slow, so `snapshot` caches what
they find. `manager` loads and calls plugins, and `watchdog` limits how long a call may take.
"""
