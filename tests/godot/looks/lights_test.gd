extends TestCase
## Agents must be lit, and cast shadows, as single meshes do.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Rigs := preload("res://tests/harness/rigs.gd")
const Shapes := preload("res://tests/harness/shapes.gd")
const Studio := preload("res://tests/godot/looks/studio.gd")
const RENDERERS := ["gl_compatibility", "mobile", "forward_plus"]
const TIME_LIMIT := 240

var studio: Studio


func before_each() -> void:
	studio = add(Studio.new(128))
	studio.sun.hide()
	studio.camera.environment.ambient_light_color = Color.BLACK


func test_pixels_of_shadows_follow_agents_under_a_lamp_that_stands_still() -> void:
	studio.positional_shadow_atlas_size = 1024
	studio.camera.look_at_from_position(Vector3(0, 16, 0.1), Vector3.ZERO)
	Rigs.part(studio, "Ground", Vector3(0, -0.5, 0), Vector3(40, 1, 40), Color.WHITE)
	var settings := {shadow_enabled = true, spot_range = 40, spot_angle = 60, spot_attenuation = 0}
	var lamp: Light3D = add(Shapes.with(SpotLight3D.new(), settings), studio)
	lamp.look_at_from_position(Vector3(-7, 6, 0), Vector3.ZERO)
	for scene in [null, _block()]:
		var crowd := studio.crowd(scene)
		crowd.spawn_many([Vector3(-30, 0, -30), Vector3(0, 0, -4), Vector3(30, 0, 30)])
		Crowds.run(crowd, 1.0)
		for frame in 4:
			await studio.picture()
			Crowds.run(crowd, 0.2)
		var shown := await studio.picture()
		lamp.position.y += 0.0001
		assert_lt(Studio.difference(shown, await studio.picture()), 0.001)
		crowd.free()


func test_pixels_of_each_agent_are_lit_by_the_lamp_beside_it() -> void:
	studio.camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	studio.camera.size = 42
	studio.camera.look_at_from_position(Vector3(0, 24, 0.01), Vector3.ZERO)
	var places := range(25).map(func(i): return Vector3(i % 5 * 8 - 16, 0, i / 5 * 8 - 16))
	for at in places:
		var lamp := {position = at + Vector3(0, 3, 0), omni_range = 3.0, light_energy = 3.0}
		add(Shapes.with(OmniLight3D.new(), lamp), studio)
	for scene in [null, _block()]:
		var crowd := studio.crowd(scene, {speed = 0.0})
		crowd.position = Vector3(5, 0, 3)
		crowd.spawn_many(places)
		Crowds.run(crowd, 1.0)
		var image := await studio.picture()
		var is_lit := func(at):
			var corner := Vector2i(studio.camera.unproject_position(at)) - Vector2i(2, 2)
			return Studio.light(image.get_region(Rect2i(corner, Vector2i(5, 5)))).y > 0.02
		assert_eq(places.filter(is_lit).size(), 25)
		crowd.hide()
		assert_eq(Studio.light(await studio.picture()), Vector3.ZERO)
		crowd.free()


func _block() -> PackedScene:
	var root := Node3D.new()
	Rigs.part(root, "Body", Vector3(0, 0.9, 0), Vector3(1, 1.8, 1), Color.WHITE)
	return Rigs.pack(root)
