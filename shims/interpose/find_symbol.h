/* Finds functions and variables in the libraries that are loaded, as dlsym would.
 *
 * dlsym itself cannot be used. It calls malloc and free, and an allocator such as
 * AddressSanitizer's calls this library's wrappers, which would then enter dlsym or the allocator a
 * second time. These functions allocate nothing, take no lock and leave dlerror as it is.
 *
 * Of a symbol with several versions they give the default one. Each returns NULL if there is none.
 */
#pragma once

/* Searches the libraries that were loaded after this one, in order. */
void *find_next_symbol(const char *name);

/* Searches libc only, so not sanitizers or libraries that the developer has preloaded. */
void *find_libc_symbol(const char *name);
