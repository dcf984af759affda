extends SubViewport
## Renders a small separate world on a black background, and measures its pictures.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")

var camera := Camera3D.new()
var sun := DirectionalLight3D.new()


func _init(side := 256, is_3d := true) -> void:
	size = Vector2i(side, side)
	own_world_3d = true
	transparent_bg = not is_3d
	disable_3d = not is_3d
	render_target_update_mode = UPDATE_ALWAYS
	canvas_item_default_texture_filter = DEFAULT_CANVAS_ITEM_TEXTURE_FILTER_NEAREST
	var environment := Environment.new()
	environment.background_mode = Environment.BG_COLOR
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color(0.5, 0.5, 0.5)
	camera.environment = environment
	camera.fov = 40
	camera.look_at_from_position(Vector3(2, 2, 3.4), Vector3(0, 0.9, 0))
	sun.rotation_degrees = Vector3(-40, 60, 0)
	add_child(camera)
	add_child(sun)


## Returns a manually stepped crowd with one kind, whose target is far along +Z.
func crowd(scene: PackedScene, properties := {}) -> CrowdMultiMesh:
	var node: CrowdMultiMesh = Crowds.manual(CrowdMultiMesh.new())
	var kind := CrowdKind.new()
	kind.scene = scene
	for key in properties:
		kind.set(key, properties[key])
	node.kinds = [kind]
	node.target = Crowds.marker(Vector3(0, 0, 1e6))
	node.add_child(node.target)
	add_child(node)
	return node


func picture(file_name := "") -> Image:
	await get_tree().process_frame
	await RenderingServer.frame_post_draw
	var image := get_texture().get_image()
	if file_name:
		var folder := OS.get_environment("SHAMBLE_ROOT").path_join("target/screenshots")
		var renderer := RenderingServer.get_current_rendering_method()
		DirAccess.make_dir_recursive_absolute(folder)
		image.save_png(folder.path_join("%s.%s.png" % [file_name, renderer]))
	return image


## Returns the fraction of the pixels drawn in either picture that differ from the other picture. A
## pixel may match any pixel up to `slack` pixels away.
static func difference(one: Image, other: Image, slack := 1) -> float:
	var covered := 0
	var unlike := 0
	for y in range(1, one.get_height() - 1):
		for x in range(1, one.get_width() - 1):
			var own := one.get_pixel(x, y)
			var theirs := other.get_pixel(x, y)
			covered += int(own.v > 0.02 or theirs.v > 0.02)
			if not _is_like(own, theirs):
				var at := Vector2i(x, y)
				var is_near := _is_near(own, other, at, slack) and _is_near(theirs, one, at, slack)
				unlike += int(not is_near)
	return float(unlike) / covered if covered else INF


## Returns the positions of the pixels that are close to `color`.
static func find(image: Image, color: Color) -> Array[Vector2]:
	var found: Array[Vector2] = []
	for y in image.get_height():
		for x in image.get_width():
			if _is_like(image.get_pixel(x, y), color):
				found.append(Vector2(x, y))
	return found


static func middle(points: Array[Vector2]) -> Vector2:
	return points.reduce(func(sum, point): return sum + point, Vector2.ZERO) / points.size()


## Returns the mean colour of all pixels.
static func light(image: Image) -> Vector3:
	var sum := Vector3.ZERO
	for y in image.get_height():
		for x in image.get_width():
			var pixel := image.get_pixel(x, y)
			sum += Vector3(pixel.r, pixel.g, pixel.b)
	return sum / (image.get_width() * image.get_height())


static func _is_near(color: Color, image: Image, at: Vector2i, slack: int) -> bool:
	for y in range(-slack, slack + 1):
		for x in range(-slack, slack + 1):
			if _is_like(color, image.get_pixel(at.x + x, at.y + y)):
				return true
	return false


static func _is_like(one: Color, other: Color) -> bool:
	return absf(one.r - other.r) + absf(one.g - other.g) + absf(one.b - other.b) < 0.1
