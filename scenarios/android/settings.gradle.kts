pluginManagement {
    repositories {
        mavenCentral()
        google()
    }
    plugins {
        id("com.android.application") version "8.7.3"
        kotlin("android") version "2.0.21"
        id("com.google.devtools.ksp") version providers.environmentVariable("KSP_VERSION").getOrElse("2.0.21-1.0.26")
    }
}

dependencyResolutionManagement {
    repositories {
        mavenCentral()
        google()
    }
}

rootProject.name = "shop"
