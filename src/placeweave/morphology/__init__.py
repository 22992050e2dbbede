"""Urban form as windows, metrics and latents, and models that relate it to indicators.

Everything here takes and returns arrays and dataclasses, in projected metres.
"""
