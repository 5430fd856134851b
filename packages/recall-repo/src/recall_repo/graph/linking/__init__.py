"""From outlines to edges: which file an import means, and which definition a call."""
