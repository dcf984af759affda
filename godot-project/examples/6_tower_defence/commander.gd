extends Node2D
## Selects guards with the left mouse button, and gives them orders with the right one.

## Emitted for a left click, as opposed to a drag.
signal ground_clicked(pointer: Vector2)

## A drag shorter than this many pixels counts as a click.
const CLICK: float = 16.0
## The distance between two slots of a formation.
const SPACING: float = 44.0
const RING: Color = Color.GOLD

@export var guards: CrowdMultiMesh2D

var selected: PackedInt64Array = []

var _button: MouseButton = MOUSE_BUTTON_NONE
## It starts where the button went down, and ends at the pointer.
var _drag: Rect2


func _unhandled_input(event: InputEvent) -> void:
	if event is not InputEventMouse:
		return
	_drag.end = (make_input_local(event) as InputEventMouse).position
	selected = Array(selected).filter(guards.is_alive)
	queue_redraw()
	var click: InputEventMouseButton = event as InputEventMouseButton
	if not click or click.button_index not in [MOUSE_BUTTON_LEFT, MOUSE_BUTTON_RIGHT]:
		return
	if click.pressed:
		_drag = Rect2(_drag.end, Vector2.ZERO)
	elif click.button_index == _button:
		_release(click)
	_button = click.button_index if click.pressed else MOUSE_BUTTON_NONE


func _draw() -> void:
	if _button == MOUSE_BUTTON_LEFT:
		draw_rect(_drag.abs(), Color(1.0, 1.0, 1.0, 0.15))
		draw_rect(_drag.abs(), Color.WHITE, false, 4.0)
	elif _button == MOUSE_BUTTON_RIGHT and not _is_click():
		for slot: Vector2 in _slots():
			draw_circle(slot, 10.0, Color(RING, 0.7))
			draw_line(slot, slot + _facing() * 22.0, RING, 4.0)


func _release(click: InputEventMouseButton) -> void:
	if _button == MOUSE_BUTTON_LEFT and _is_click():
		ground_clicked.emit(_drag.end)
	elif _button == MOUSE_BUTTON_LEFT:
		guards.set_agents_marker(selected, Color.TRANSPARENT)
		selected = Array(guards.get_ids()).filter(_is_in_box)
		guards.set_agents_marker(selected, RING)
	elif not _is_click():
		guards.order_formation(selected, _slots(), _facing())
	elif Input.is_physical_key_pressed(KEY_A):
		guards.order_attack_move(selected, _drag.end, click.shift_pressed)
	else:
		guards.order_move(selected, _drag.end, click.shift_pressed)


func _is_click() -> bool:
	return _drag.size.length() < CLICK


func _is_in_box(guard: int) -> bool:
	return _drag.abs().has_point(guards.get_agent_position(guard))


## A line that is dragged from left to right faces up.
func _facing() -> Vector2:
	return _drag.size.normalized().orthogonal()


## The front rank is on the dragged line, and the others are behind it.
func _slots() -> PackedVector2Array:
	var columns: int = int(_drag.size.length() / SPACING) + 1
	var slots: PackedVector2Array = []
	for index: int in selected.size():
		var along: Vector2 = _drag.size.normalized() * (index % columns)
		var back: Vector2 = -_facing() * floorf(float(index) / columns)
		slots.append(_drag.position + (along + back) * SPACING)
	return slots
