"""Diagrams of nodes and links: chains, cycles, trees, networks and flow charts."""
