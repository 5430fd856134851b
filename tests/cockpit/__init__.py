"""A package, so that the browser ends with these tests: its event loop would break `asyncio.run`."""
