extends "game_case.gd"
## Only the frames that a test inspects are drawn, which keeps software rendering quick.

const TIME_LIMIT = 300


func before_each():
	RenderingServer.render_loop_enabled = false
	get_window().content_scale_mode = Window.CONTENT_SCALE_MODE_CANVAS_ITEMS


func test_pixels_a_building_does_not_hide_the_player():
	await start(TOWN)
	empty_the_town()
	level.get_node("Hud").hide()
	level.place_player(_place_behind_a_building())
	await physics_frames(2)
	assert_gt(_count_coat_pixels(await _draw("town")), 5)
	level.roads.see_through_target = null
	await physics_frames(2)
	assert_eq(_count_coat_pixels(await _draw("")), 0, "without the opening, it is hidden there")


func test_pixels_the_minimap_shows_the_horde_and_every_effect_draws():
	await start(TOWN)
	await physics_frames(SECOND)
	await tap_key(KEY_F)
	await tap_key(KEY_SPACE)
	await physics_frames(SECOND / 2)
	await click_at(level.player.position + open_direction(6.0) * 6.0, MOUSE_BUTTON_RIGHT)
	level.combat.effects.show_pickup(level.player.position)
	await physics_frames(5)
	var minimap: Control = level.get_node("Hud/Minimap")
	var area := get_viewport().get_final_transform() * minimap.get_global_transform()
	var picture := (await _draw("fight")).get_region(area * Rect2(Vector2.ZERO, minimap.size))
	assert_gt(
		_count(picture, func(pixel): return pixel.g > pixel.b + 0.1 and pixel.g > pixel.r), 50
	)


func test_pixels_the_maze_shows_the_player():
	await start(MAZE)
	assert_gt(_count_coat_pixels(await _draw("maze")), 5)


## Returns a position against a building that stands between it and the camera.
func _place_behind_a_building() -> Vector3:
	var behind: Array = level.roads.get_lots().filter(
		func(lot):
			var is_building = level.roads.get_piece(lot) == RoadGenerator.PIECE_BUILDING
			return is_building and level.roads.get_connections(lot + Vector2i.UP) != 0
	)
	return level.roads.tile_to_world_3d(behind[behind.size() / 2]) + Vector3(-2.0, 0.0, -4.5)


func _draw(file_name: String) -> Image:
	RenderingServer.render_loop_enabled = true
	var picture := await screenshot(file_name)
	RenderingServer.render_loop_enabled = false
	return picture


func _count_coat_pixels(picture: Image) -> int:
	var chest := _in_window(level.player.position)
	var near := picture.get_region(Rect2(chest, Vector2.ZERO).grow(5.0))
	return _count(near, func(pixel): return pixel.b > 0.6 and pixel.b > pixel.r + 0.35)


func _count(picture: Image, matches: Callable) -> int:
	var count := 0
	for y in picture.get_height():
		for x in picture.get_width():
			count += int(matches.call(picture.get_pixel(x, y)))
	return count
