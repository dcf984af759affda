@tool
## Makes the sprite frames of the tests. Each frame is 12 by 16 pixels, with two empty rows below.

const SIZE := Vector2i(12, 16)
## This is the offset from the feet to the middle of a frame.
const TO_MIDDLE := Vector2(0, -6)


## Draws a body of `color`, with a white nose on its right and a dark mark in the row `number`.
static func frame(color: Color, number := 0) -> Image:
	var image := Image.create_empty(SIZE.x, SIZE.y, false, Image.FORMAT_RGBA8)
	image.fill_rect(Rect2i(2, 1, 8, 13), color)
	image.fill_rect(Rect2i(10, 2, 2, 2), Color.WHITE)
	image.fill_rect(Rect2i(3, 2 + number, 3, 1), Color.DARK_SLATE_GRAY)
	return image


## Makes an animation for each name in `colors`, with four frames in that colour at 10 a second.
static func frames(colors: Dictionary, from_atlas := false) -> SpriteFrames:
	var sprites := SpriteFrames.new()
	for clip in colors:
		sprites.add_animation(clip)
		sprites.set_animation_speed(clip, 10.0)
		var sheet := Image.create_empty(SIZE.x * 4, SIZE.y, false, Image.FORMAT_RGBA8)
		var images := range(4).map(func(number): return frame(colors[clip], number))
		for number in 4:
			sheet.blit_rect(
				images[number], Rect2i(Vector2i.ZERO, SIZE), Vector2i(SIZE.x * number, 0)
			)
		var atlas := ImageTexture.create_from_image(sheet)
		for number in 4:
			var cut := AtlasTexture.new()
			cut.atlas = atlas
			cut.region = Rect2(SIZE.x * number + 1, 0, SIZE.x - 1, SIZE.y - 1)
			cut.margin = Rect2(1, 0, 1, 1)
			sprites.add_frame(
				clip, cut if from_atlas else ImageTexture.create_from_image(images[number])
			)
	return sprites


static func square(color: Color, side: int) -> Texture2D:
	var image := Image.create_empty(side, side, false, Image.FORMAT_RGBA8)
	image.fill(color)
	return ImageTexture.create_from_image(image)
