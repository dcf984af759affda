extends TestCase

const TIME_LIMIT = 1


func test_hang():
	assert_true(true)
	await renamed
