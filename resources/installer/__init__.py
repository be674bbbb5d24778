"""Turns a checkout into what people install. Not part of the wheel or the bundle."""
