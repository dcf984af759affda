extends DirectionalLight3D
## Compatibility adds a light that casts shadows in sRGB, which brightens it. This evens that out.

const GAIN_IN_OTHER_RENDERERS: float = 2.6


func _ready() -> void:
	if RenderingServer.get_current_rendering_method() != "gl_compatibility":
		light_energy *= GAIN_IN_OTHER_RENDERERS
