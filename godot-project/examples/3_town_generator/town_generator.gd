extends Control
## Shows one town twice: in the bundled look, and built from three custom scenes.

const TILE_METRES: float = 8.0

@export var generators: Array[RoadGenerator]

@onready var _seed: Slider = %Seed
@onready var _size: Slider = %Size
@onready var _density: Slider = %Density


func _ready() -> void:
	_generate()


## Each slider's value_changed signal calls this.
func _generate() -> void:
	(%SeedLabel as Label).text = "Seed %d" % _seed.value
	(%SizeLabel as Label).text = "Size %d" % _size.value
	(%DensityLabel as Label).text = "Density %.2f" % _density.value
	for roads: RoadGenerator in generators:
		roads.seed = int(_seed.value)
		roads.size = Vector2i.ONE * int(_size.value)
		roads.density = _density.value
		roads.generate()
		_frame_town(roads.get_viewport().get_camera_3d(), _size.value * TILE_METRES)


func _frame_town(camera: Camera3D, side: float) -> void:
	camera.size = side * 1.3 + 26.0
	camera.position = Vector3(side / 2.0, 0.0, side / 2.0) + camera.basis.z * (side + 30.0)
	camera.far = side * 2.0 + 60.0
