package shop

import com.squareup.moshi.JsonClass

@JsonClass(generateAdapter = true)
data class Item(
    val id: Int,
    val name: String,
    val tags: List<String> = emptyList(),
)
