extends DirectionalLight3D
## The Compatibility renderer adds shadow-casting lights in sRGB, which makes them brighter. This
## script brightens the sun to match in the other renderers.

const GAIN_IN_OTHER_RENDERERS: float = 2.6


func _ready() -> void:
	if RenderingServer.get_current_rendering_method() != "gl_compatibility":
		light_energy *= GAIN_IN_OTHER_RENDERERS
