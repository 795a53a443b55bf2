"""The methods: their declarations, the estimators that fit them, and the numerics beneath."""
