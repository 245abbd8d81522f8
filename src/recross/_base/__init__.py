"""What every study is built from: the base class, the registry, shared settings and the blocks of a page."""
