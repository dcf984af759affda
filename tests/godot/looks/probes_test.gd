extends TestCase
## Agents must take light from the probes of a LightmapGI, as single meshes do.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Rigs := preload("res://tests/harness/rigs.gd")
const Shapes := preload("res://tests/harness/shapes.gd")
const Studio := preload("res://tests/godot/looks/studio.gd")
## Forward+ logs errors for these probes even in a scene with no crowd.
const RENDERERS := ["gl_compatibility", "mobile"]


func test_pixels_of_a_model_take_light_from_probes_as_the_gi_mode_says() -> void:
	var studio: Studio = add(Studio.new(128))
	studio.sun.hide()
	studio.camera.environment.ambient_light_color = Color.BLACK
	var data := LightmapGIData.new()
	var corners := [Vector3.ZERO, Vector3.RIGHT, Vector3.UP, Vector3.BACK]
	var probes := {
		bounds = AABB(Vector3.ONE * -50, Vector3.ONE * 100),
		interior = true,
		baked_exposure = 1.0,
		points = PackedVector3Array(corners.map(func(at): return at * 500 - Vector3.ONE * 99)),
		tetrahedra = PackedInt32Array([0, 1, 2, 3]),
		bsp = PackedFloat32Array([0, 1, 0, -500]).to_byte_array().to_int32_array(),
		sh = PackedColorArray(range(36).map(func(i): return Color.BLACK if i % 9 else Color.WHITE)),
		lightprobe_hash = 0,
	}
	probes.bsp += PackedInt32Array([-1, -1])
	data.set("probe_data", probes)
	add(Shapes.with(LightmapGI.new(), {light_data = data}), studio)
	var crowd := studio.crowd(Rigs.pack(Rigs.skinned()), {speed = 0.0})
	crowd.spawn(Vector3.ZERO)
	for mode in [GeometryInstance3D.GI_MODE_STATIC, GeometryInstance3D.GI_MODE_DYNAMIC]:
		crowd.gi_mode = mode
		Crowds.run(crowd, 1.0)
		await studio.picture()
		var is_lit := (await studio.picture()).get_pixel(64, 50).v > 0.05
		assert_eq(is_lit, mode == GeometryInstance3D.GI_MODE_DYNAMIC)
