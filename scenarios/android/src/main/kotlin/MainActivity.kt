package shop.app

import android.app.Activity
import android.os.Bundle
import com.squareup.moshi.JsonClass
import com.squareup.moshi.Moshi

@JsonClass(generateAdapter = true)
data class Item(
    val name: String,
)

class MainActivity : Activity() {
    override fun onCreate(state: Bundle?) {
        super.onCreate(state)
        // KSP writes this adapter.
        title = ItemJsonAdapter(Moshi.Builder().build()).toJson(Item("Tea"))
    }
}
