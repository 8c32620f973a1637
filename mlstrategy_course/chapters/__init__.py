"""The chapters as data: their order, their cells, their outputs and their notebooks."""
