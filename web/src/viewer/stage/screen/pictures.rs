//! Textures: the video's pictures with the number that each carries, and the stills.

use shared::episode::ReviewLayout;
use web_sys::{HtmlImageElement, HtmlVideoElement, WebGl2RenderingContext as Gl, WebGlSync, WebGlTexture};

/// A picture is copied to the back texture, and comes forward once its number has been read. The reading does not
/// wait for the graphics card, at the price of showing each picture one display frame later.
pub struct Pictures {
    gl: Gl,
    layout: ReviewLayout,
    pub front: WebGlTexture,
    back: WebGlTexture,
    reading: Option<WebGlSync>,
    row: Vec<u8>,
}

impl Pictures {
    pub fn new(gl: &Gl, layout: ReviewLayout) -> Option<Self> {
        let row = vec![0; 4 * layout.size_px[0] as usize];
        // Nothing else reads pixels, so these two stay bound.
        gl.bind_framebuffer(Gl::READ_FRAMEBUFFER, gl.create_framebuffer().as_ref());
        gl.bind_buffer(Gl::PIXEL_PACK_BUFFER, gl.create_buffer().as_ref());
        let [front, back] = [(); 2].map(|()| texture(gl, Gl::LINEAR));
        Some(Self { gl: gl.clone(), layout, front: front?, back: back?, reading: None, row })
    }

    pub fn grab(&mut self, video: &HtmlVideoElement) {
        if self.reading.is_some() {
            return;
        }
        let gl = &self.gl;
        let [width, _] = self.layout.size_px;
        gl.bind_texture(Gl::TEXTURE_2D, Some(&self.back));
        let copied = gl.tex_image_2d_with_u32_and_u32_and_html_video_element(
            Gl::TEXTURE_2D,
            0,
            Gl::RGBA as i32,
            Gl::RGBA,
            Gl::UNSIGNED_BYTE,
            video,
        );
        gl.framebuffer_texture_2d(Gl::READ_FRAMEBUFFER, Gl::COLOR_ATTACHMENT0, Gl::TEXTURE_2D, Some(&self.back), 0);
        gl.buffer_data_with_i32(Gl::PIXEL_PACK_BUFFER, self.row.len() as i32, Gl::STREAM_READ);
        let read = gl.read_pixels_with_i32(
            0,
            self.layout.number_row() as i32,
            width as i32,
            1,
            Gl::RGBA,
            Gl::UNSIGNED_BYTE,
            0,
        );
        self.reading = copied.and(read).ok().and_then(|()| gl.fence_sync(Gl::SYNC_GPU_COMMANDS_COMPLETE, 0));
        gl.flush();
    }

    /// Once for each grab, when the graphics card has got that far.
    pub fn grabbed_number(&mut self) -> Option<usize> {
        let done = self.reading.take_if(|fence| self.gl.get_sync_parameter(fence, Gl::SYNC_STATUS) == Gl::SIGNALED)?;
        self.gl.delete_sync(Some(&done));
        self.gl.get_buffer_sub_data_with_i32_and_u8_array(Gl::PIXEL_PACK_BUFFER, 0, &mut self.row);
        Some(self.layout.read_number(|column| self.row[4 * column + 1]))
    }

    pub fn bring_forward(&mut self) {
        std::mem::swap(&mut self.front, &mut self.back);
    }
}

/// A texture for one picture at a time, with smaller copies so that it shrinks smoothly.
pub struct Still {
    pub texture: WebGlTexture,
    /// The frame and camera of what it holds.
    holds: Option<[usize; 2]>,
}

pub enum Pixels<'a> {
    Image(&'a HtmlImageElement),
    Rgba([u32; 2], &'a [u8]),
}

impl Still {
    pub fn new(gl: &Gl) -> Option<Self> {
        Some(Self { texture: texture(gl, Gl::LINEAR_MIPMAP_LINEAR)?, holds: None })
    }

    pub fn hold(&mut self, gl: &Gl, frame_and_camera: [usize; 2], pixels: Pixels) {
        if self.holds.replace(frame_and_camera) != Some(frame_and_camera) {
            let target = Gl::TEXTURE_2D;
            let stored = Gl::RGBA as i32;
            let given = Gl::RGBA;
            let bytes = Gl::UNSIGNED_BYTE;
            gl.bind_texture(target, Some(&self.texture));
            _ = match pixels {
                Pixels::Image(image) => {
                    gl.tex_image_2d_with_u32_and_u32_and_html_image_element(target, 0, stored, given, bytes, image)
                }
                Pixels::Rgba([width, height], data) => gl
                    .tex_image_2d_with_i32_and_i32_and_i32_and_format_and_type_and_opt_u8_array(
                        target,
                        0,
                        stored,
                        width as i32,
                        height as i32,
                        0,
                        given,
                        bytes,
                        Some(data),
                    ),
            };
            gl.generate_mipmap(target);
        }
    }
}

fn texture(gl: &Gl, shrinking: u32) -> Option<WebGlTexture> {
    let texture = gl.create_texture()?;
    gl.bind_texture(Gl::TEXTURE_2D, Some(&texture));
    let settings = [
        (Gl::TEXTURE_MIN_FILTER, shrinking),
        (Gl::TEXTURE_WRAP_S, Gl::CLAMP_TO_EDGE),
        (Gl::TEXTURE_WRAP_T, Gl::CLAMP_TO_EDGE),
    ];
    settings.into_iter().for_each(|(name, value)| gl.tex_parameteri(Gl::TEXTURE_2D, name, value as i32));
    Some(texture)
}
