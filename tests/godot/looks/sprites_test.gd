extends TestCase
## An agent must look and sort the same as an AnimatedSprite2D.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Sheets := preload("res://tests/harness/sheets.gd")
const Studio := preload("res://tests/godot/looks/studio.gd")
const RENDERERS := ["gl_compatibility", "mobile", "forward_plus"]
const TIME_LIMIT := 240
const SPOT := Vector2(32, 40)
const CLIPS := {
	"Idle": Color.GREEN,
	"Run": Color.BLUE,
	"attack1": Color.RED,
	"die": Color.YELLOW,
	"dance": Color.CYAN,
}
const OWN_SHADER := """
shader_type canvas_item;
#include "res://addons/shamble/crowd_sprite.gdshaderinc"
void vertex() {
	SHAMBLE_FRAME;
}
void fragment() {
	COLOR.rgb = COLOR.grb;
}
"""

var studio: Studio


func before_each() -> void:
	studio = add(Studio.new(64, false))


func test_pixels_of_each_clip_match_an_animated_sprite_either_way_round() -> void:
	for case in [[false, 1.0], [true, -1.0]]:
		var frames := Sheets.frames(CLIPS, case[0])
		var crowd := _crowd([frames], {"speed": 0.0, "attack_windup": 0.5})
		var id := crowd.spawn(SPOT)
		var shown := []
		crowd.target.position = SPOT + Vector2(100 * case[1], 0)
		Crowds.run(crowd, 1.0)
		shown.append([await studio.picture(), "Idle", range(4)])
		crowd.play_agents_animation([id], "dance")
		Crowds.run(crowd, 0.15)
		shown.append([await studio.picture(), "dance", [1]])
		var blows := watch(crowd.agents_attacked)
		crowd.target.position = SPOT + Vector2(20 * case[1], 0)
		while blows.is_empty():
			crowd.step(Crowds.TICK)
		crowd.step(Crowds.TICK)
		shown.append([await studio.picture(), "attack1", [2]])
		crowd.set_agent_health(id, 0.0)
		Crowds.run(crowd, 0.6)
		shown.append([await studio.picture("sprite_dead"), "die", [3]])
		crowd.free()
		for own in shown:
			var least := INF
			for number in own[2]:
				var sprite := _sprite(frames, own[1], SPOT)
				sprite.frame = number
				sprite.flip_h = case[1] < 0.0
				least = minf(least, Studio.difference(own[0], await studio.picture(), 0))
				sprite.free()
			assert_eq(least, 0.0, "%s %s" % [own[1], case])


func test_pixels_face_the_way_that_the_suffixes_say() -> void:
	# Each case lists the eight directions clockwise from right. A value is an index into the names,
	# plus 10 if the sprite is mirrored.
	var cases := {
		["walk_right", "walk_down", "walk_left", "walk_up"]: [0, 0, 1, 2, 2, 2, 3, 0],
		["WalkSide", "WalkFront", "WalkBack"]: [0, 0, 1, 10, 10, 10, 2, 0],
		["run-e", "run-se", "run-s", "run-n", "run-up-right"]: [0, 1, 2, 11, 10, 14, 3, 4],
	}
	var colors := [Color.RED, Color.GREEN, Color.BLUE, Color.YELLOW, Color.CYAN]
	for names in cases:
		var clips := {}
		for index in names.size():
			clips[names[index]] = colors[index]
		var crowd := _crowd([Sheets.frames(clips)], {"speed": 4.0})
		var id := crowd.spawn(SPOT)
		for way in 8:
			crowd.target.position = SPOT + Vector2.from_angle(way * PI / 4) * 1000
			Crowds.run(crowd, 1.0)
			var image := await studio.picture()
			var body := Studio.find(image, colors[cases[names][way] % 10])
			assert_gt(body.size(), 90, "%s %d" % [names, way])
			var nose := Studio.middle(Studio.find(image, Color.WHITE))
			assert_eq(nose.x < crowd.get_agent_position(id).x, cases[names][way] >= 10)
		crowd.free()


func test_pixels_of_all_kinds_sort_among_props_tiles_and_other_crowds() -> void:
	var level: Node2D = add(Node2D.new(), studio)
	level.y_sort_enabled = true
	level.add_child(_tiles())
	var random := RandomNumberGenerator.new()
	random.seed = 5
	var frames := [Color.RED, Color.GREEN, Color.BLUE].map(
		func(color):
			var own := SpriteFrames.new()
			own.add_frame("default", ImageTexture.create_from_image(Sheets.frame(color)))
			return own
	)
	var rows := range(10, 62, 2)
	var agents := []
	for row in rows:
		var at := Vector2(random.randi_range(14, 50), row + 1)
		if row % 6 == 0:
			var prop: Sprite2D = add(Sprite2D.new(), level)
			prop.texture = Sheets.square(Color.ORANGE, 12)
			prop.position = at
		else:
			agents.append([at, agents.size() % 3])
	for crowd_count in [1, 2]:
		var crowds := range(crowd_count).map(func(_at): return _crowd(frames, {"speed": 0.0}))
		for crowd in crowds:
			crowd.reparent(level)
			crowd.y_sort_enabled = true
			crowd.target.position = Vector2(1e5, 0)
		var ids := range(agents.size()).map(
			func(at): return crowds[at % crowd_count].spawn(Vector2(at * 99, -99), agents[at][1])
		)
		for crowd in crowds:
			Crowds.run(crowd, 1.0)
			crowd.set_agents_speed_scale(crowd.get_ids(), 0.0)
		for at in agents.size():
			crowds[at % crowd_count].set_agent_position(ids[at], agents[at][0])
			agents[at][0] = crowds[at % crowd_count].get_agent_position(ids[at])
		var ours := await studio.picture("sprites_sorted")
		crowds.map(func(crowd): crowd.free())
		var sprites := agents.map(func(own): return _sprite(frames[own[1]], "default", own[0]))
		sprites.map(func(sprite): sprite.reparent(level))
		assert_eq(Studio.difference(ours, await studio.picture("sprites_real"), 0), 0.0)
		sprites.map(func(sprite): sprite.free())


func test_pixels_of_the_bundled_zombie_are_the_same_sorted_and_among_sprites() -> void:
	var crowd := _crowd([null])
	crowd.spawn(SPOT)
	crowd.target.position = SPOT
	Crowds.run(crowd, 1.0)
	var alone := await studio.picture()
	crowd.y_sort_enabled = true
	assert_lt(Studio.difference(alone, await studio.picture(), 0), 0.01)
	crowd.kinds.append(CrowdKind2D.new())
	crowd.kinds[1].sprite_frames = Sheets.frames(CLIPS)
	assert_lt(Studio.difference(alone, await studio.picture(), 0), 0.01)


func test_pixels_of_an_atlas_texture_are_its_frame_alone() -> void:
	var nested := AtlasTexture.new()
	nested.atlas = Sheets.frames(CLIPS, true).get_frame_texture("Run", 2)
	nested.region = Rect2(0, 2, 8, 8)
	for texture in [nested.atlas, nested]:
		var crowd := _crowd([])
		crowd.texture = texture
		crowd.material = CanvasItemMaterial.new()
		crowd.speed = 0.0
		crowd.target.position = Vector2(1000, SPOT.y)
		crowd.spawn(SPOT)
		Crowds.run(crowd, 1.0)
		var ours := await studio.picture()
		crowd.free()
		var sprite: Sprite2D = add(Sprite2D.new(), studio)
		sprite.texture = texture
		sprite.position = SPOT
		assert_eq(Studio.difference(ours, await studio.picture(), 0), 0.0)
		sprite.free()


func test_pixels_take_the_tint_the_flash_a_shader_and_a_second_camera() -> void:
	var crowd := _crowd([Sheets.frames({"idle": Color.YELLOW})], {"speed": 0.0, "health": 9.0})
	var ids := crowd.spawn_many([SPOT, SPOT + Vector2(5000, 0)])
	Crowds.run(crowd, 1.0)
	var other: Studio = add(Studio.new(64, false))
	other.world_2d = studio.world_2d
	other.canvas_transform = Transform2D(0.0, Vector2(-5000, 0))
	assert_gt(Studio.find(await other.picture(), Color.YELLOW).size(), 90)
	crowd.damage(ids[0], 1.0)
	assert_gt(Studio.find(await studio.picture(), Color.WHITE).size(), 100)
	Crowds.run(crowd, 0.5)
	crowd.set_agents_tint(ids, Color.RED)
	assert_gt(Studio.find(await studio.picture(), Color.RED).size(), 90)
	var shader := Shader.new()
	shader.code = OWN_SHADER
	crowd.material = ShaderMaterial.new()
	crowd.material.shader = shader
	assert_near(Studio.find(await studio.picture("sprite_shader"), Color.GREEN).size(), 105, 5)


func test_pixels_of_each_kind_have_its_material_and_stay_sorted() -> void:
	var frames := Sheets.frames({"idle": Color.RED})
	var crowd := _crowd([frames, frames], {"speed": 0.0, "collides_with_agents": false})
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = OWN_SHADER
	crowd.kinds[1].material = material
	for index in 5:
		crowd.spawn(SPOT + Vector2(index * 3 - 6, index * 2 - 4), index % 2)
	Crowds.run(crowd, 1.0)
	var nodes := Array(crowd.get_ids()).map(crowd.instantiate_agent)
	assert_eq(nodes.filter(func(node): return node.material == material), [nodes[1], nodes[3]])
	var drawn := await studio.picture("kind_materials")
	assert_gt(Studio.find(drawn, Color.GREEN).size(), 20)
	crowd.y_sort_enabled = true
	assert_eq(Studio.difference(drawn, await studio.picture(), 0), 0.0)
	crowd.free()
	nodes.map(studio.add_child)
	assert_lt(Studio.difference(drawn, await studio.picture(), 0), 0.02)


func test_pixels_of_thousands_of_mixed_materials_take_a_limited_number_of_draw_calls() -> void:
	var crowd := _crowd([null, null], {"speed": 0.0, "collides_with_agents": false})
	crowd.kinds[1].material = CanvasItemMaterial.new()
	crowd.culling_enabled = false
	for index in 6000:
		crowd.spawn(Vector2(index % 60, index * 0.01), index % 2)
	await studio.picture()
	await studio.picture()
	var calls := studio.get_render_info(
		Viewport.RENDER_INFO_TYPE_CANVAS, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME
	)
	assert_true(calls > 100 and calls <= 1024, str(calls))


func test_pixels_of_each_kind_flash_in_its_own_color() -> void:
	for frames in [null, Sheets.frames({"idle": Color.YELLOW})]:
		var crowd := _crowd([frames, frames], {"speed": 0.0, "health": 9.0})
		var colors := [Color.MAGENTA, Color.CYAN]
		for kind in 2:
			crowd.kinds[kind].flash_color = colors[kind]
			crowd.spawn(SPOT + Vector2(kind * 30 - 15, 0), kind)
		Crowds.run(crowd, 1.0)
		crowd.damage_radius(SPOT, 99.0, 1.0)
		var hit := await studio.picture()
		for color in colors:
			assert_gt(Studio.find(hit, color).size(), 90)
		crowd.free()


func test_pixels_of_a_tint_match_modulate() -> void:
	var frames := Sheets.frames({"idle": Color(0.2, 0.4, 0.3)})
	for tint in [Color(3, 2, 1), Color(1, 0.5, 1, 0.6), Color(100, 100, 100)]:
		var crowd := _crowd([frames], {"speed": 0.0, "tint": tint})
		crowd.spawn(SPOT)
		Crowds.run(crowd, 1.0)
		var drawn := Studio.light(await studio.picture())
		crowd.free()
		var sprite := _sprite(frames, "idle", SPOT)
		sprite.modulate = tint
		assert_lt(Studio.light(await studio.picture()).distance_to(drawn), drawn.length() * 0.03)
		sprite.free()


func test_pixels_follow_a_direction_at_the_start_of_a_name() -> void:
	var colors := {
		"front_walk": Color.RED,
		"back_walk": Color.GREEN,
		"side_left_walk": Color.BLUE,
		"45front_right_walk": Color.YELLOW
	}
	var ways := [Vector2.DOWN, Vector2.UP, Vector2.LEFT, Vector2.ONE]
	for index in 4:
		var crowd := _crowd([Sheets.frames(colors)], {speed = 8.0})
		crowd.target.position = SPOT + ways[index] * 1000
		crowd.spawn(SPOT)
		Crowds.run(crowd, 1.0)
		assert_gt(Studio.find(await studio.picture(), colors.values()[index]).size(), 50)
		crowd.free()


func test_pixels_of_an_outline_shader_match_an_animated_sprite() -> void:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	var grown := "COLOR = texture(TEXTURE, UV + vec2(TEXTURE_PIXEL_SIZE.x, -TEXTURE_PIXEL_SIZE.y));"
	material.shader.code = OWN_SHADER.replace("COLOR.rgb = COLOR.grb;", grown)
	var frames := Sheets.frames({idle = Color.GREEN})
	var crowd := _crowd([frames], {speed = 0.0})
	crowd.material = material
	crowd.target.position = SPOT + Vector2(100, 0)
	var id := crowd.spawn(SPOT)
	Crowds.run(crowd, 1.0)
	var ours := await studio.picture()
	var sprite := _sprite(frames, "idle", SPOT)
	sprite.frame = auto_free(crowd.instantiate_agent(id)).frame
	sprite.material = material
	crowd.free()
	assert_eq(Studio.difference(ours, await studio.picture(), 0), 0.0)


func test_pixels_of_frames_with_mipmaps_are_smooth_when_they_are_small() -> void:
	var image := Image.create_empty(256, 256, false, Image.FORMAT_RGBA8)
	image.fill(Color.BLACK)
	for stripe in 64:
		image.fill_rect(Rect2i(stripe * 4, 0, 2, 256), Color.WHITE)
	image.generate_mipmaps()
	var frames := SpriteFrames.new()
	frames.add_frame("default", ImageTexture.create_from_image(image))
	var crowd := _crowd([frames], {speed = 0.0, look_scale = 0.11})
	crowd.texture_filter = CanvasItem.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS
	crowd.spawn(SPOT)
	Crowds.run(crowd, 1.0)
	var shown := await studio.picture()
	for x in range(24, 40):
		assert_near(shown.get_pixel(x, 26).r, 0.5, 0.1)


func test_pixels_of_a_normal_map_match_an_animated_sprite_either_way_round() -> void:
	var bumpy := CanvasTexture.new()
	bumpy.diffuse_texture = Sheets.square(Color.DIM_GRAY, 16)
	bumpy.normal_texture = Sheets.square(Color(0.9, 0.4, 0.7), 8)
	var frames := SpriteFrames.new()
	frames.add_frame("default", bumpy)
	add(DirectionalLight2D.new(), studio).rotation = 1.3
	var pictures := []
	for side in [1, -1]:
		var crowd := _crowd([frames], {speed = 1.0})
		crowd.target.position = SPOT + Vector2(100 * side, 0)
		var id := crowd.spawn(SPOT)
		Crowds.run(crowd, 1.0)
		pictures.append(await studio.picture())
		var sprite := add(crowd.instantiate_agent(id), studio)
		crowd.free()
		assert_eq(Studio.difference(pictures[-1], await studio.picture()), 0.0)
		sprite.free()
	assert_gt(Studio.difference(pictures[0], pictures[1]), 0.5)


func test_pixels_of_an_agent_under_steady_fire_keep_its_color() -> void:
	for case in [[0.15, 1, 0.1, 0.45], [0.15, 3, 0.1, 0.45], [0.0, 1, 0.0, 0.0]]:
		var kind := {speed = 0.0, health = 1e6, flash_time = case[0], fade_in_time = 0.0}
		var crowd := _crowd([Sheets.frames({idle = Color.BLUE})], kind)
		var id := crowd.spawn(SPOT)
		assert_eq((await studio.picture()).get_pixelv(SPOT + Vector2(0, -2)), Color.BLUE)
		var whiteness := 0.0
		for tick in 24:
			if tick % case[1] == 0:
				crowd.damage(id, 1.0)
			crowd.step(Crowds.TICK)
			whiteness += (await studio.picture()).get_pixelv(SPOT + Vector2(0, -2)).r / 24
		assert_true(whiteness >= case[2] and whiteness <= case[3], str(whiteness))
		crowd.free()


func test_pixels_move_between_ticks_only_where_other_nodes_do() -> void:
	Engine.physics_ticks_per_second = 20
	for is_interpolated in [false, true]:
		get_tree().physics_interpolation = is_interpolated
		var crowd := _crowd(
			[Sheets.frames({idle = Color.BLUE})], {speed = 80.0, fade_in_time = 0.0}
		)
		crowd.update_mode = CrowdMultiMesh2D.UPDATE_PHYSICS
		crowd.target.position = Vector2(1e4, SPOT.y)
		var id := crowd.spawn(Vector2(8, SPOT.y))
		await physics_frames(3)
		var lags := []
		for frame in 6:
			var found := Studio.find(await studio.picture(), Color.BLUE)
			lags.append(crowd.get_agent_position(id).x - found[0].x)
		assert_eq(lags.max() - lags.min() > 1.1, is_interpolated, str(lags))
		crowd.free()


func _crowd(all_frames: Array, properties := {}) -> CrowdMultiMesh2D:
	var crowd: CrowdMultiMesh2D = Crowds.manual(CrowdMultiMesh2D.new())
	for frames in all_frames:
		var kind := CrowdKind2D.new()
		kind.sprite_frames = frames
		for key in properties:
			kind.set(key, properties[key])
		crowd.kinds.append(kind)
	crowd.target = add(Node2D.new(), studio)
	return add(crowd, studio)


func _sprite(frames: SpriteFrames, clip: String, at: Vector2) -> AnimatedSprite2D:
	var sprite := AnimatedSprite2D.new()
	sprite.sprite_frames = frames
	sprite.animation = clip
	sprite.position = at
	sprite.offset = Sheets.TO_MIDDLE
	return add(sprite, studio)


func _tiles() -> TileMapLayer:
	var source := TileSetAtlasSource.new()
	source.texture = Sheets.square(Color.PURPLE, 16)
	source.create_tile(Vector2i.ZERO)
	var layer := TileMapLayer.new()
	layer.tile_set = TileSet.new()
	layer.tile_set.add_source(source)
	layer.y_sort_enabled = true
	source.get_tile_data(Vector2i.ZERO, 0).y_sort_origin = 4
	for cell in [Vector2i(1, 1), Vector2i(2, 2), Vector2i(1, 3)]:
		layer.set_cell(cell, 0, Vector2i.ZERO)
	return layer
